// Runs when the server has been killed. The engine then detaches by itself, unless it was killed too.
import { existsSync, rmSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { rescue } from '../engine/rescue.ts';
import { isRunning, type RuntimeFiles } from '../engine/runtime-files.ts';

export interface Release {
  engineId: number;
  /** A file that the engine has while it is attached. */
  marker: string;
  /** Absent if the runtime is not one that can be released. */
  files?: RuntimeFiles;
}

const POLL_MS = 50;

async function release({ engineId, marker, files }: Release): Promise<void> {
  while (isRunning(engineId)) await setTimeout(POLL_MS);
  if (!existsSync(marker)) return;
  rmSync(marker);
  if (files) await rescue(files);
}

void release(JSON.parse(process.argv[2] ?? '') as Release);
