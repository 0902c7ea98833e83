import type { ValidateFunction } from 'ajv';

/** By the JSON text of their schemas. The build replaces this file with Ajv's standalone code. */
export const validators: Record<string, ValidateFunction> = {};
