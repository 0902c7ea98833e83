import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Leaves a message for the server, which must never see half of it. */
export function writeNote(folder: string, note: object): void {
  const file = join(folder, `${process.pid}`);
  writeFileSync(file, JSON.stringify(note));
  renameSync(file, `${file}.json`);
}
