const RUNS_BEFORE_LIMIT = 10;

let runs = 0;
let isLimited = false;

/**
 * V8 doubles its space for young objects again and again in a busy process, up to 100 MB that hold nothing, and lets
 * garbage pile up in the old space. Changing a flag makes it refuse its caches of compiled code, so this waits until the
 * server proves busy.
 */
export function keepHeapSmall(): void {
  const flags = '--semi-space-growth-factor=1 --heap-growing-percent=30';
  if (!isLimited) process.getBuiltinModule('node:v8').setFlagsFromString(flags);
  isLimited = true;
}

export function countRun(): void {
  if (++runs === RUNS_BEFORE_LIMIT) keepHeapSmall();
}
