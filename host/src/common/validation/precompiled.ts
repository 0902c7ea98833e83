/** The file of each standalone validator, by the JSON text of its schema. The build fills this in. */
export const files: Record<string, string> = {};
