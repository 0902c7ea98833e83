/**
 * Takes a dead engine's breakpoints out of a Linux process: a lone trap instruction where the mapped file has other
 * code. That finds the engine's own ones too. It runs from its text in the guard, so it uses nothing outside itself.
 */
export function removeTraps(pid: number): void {
  const fs = process.getBuiltinModule('node:fs');
  const trap = Buffer.from(process.arch === 'arm64' ? '000020d4' : 'cc', 'hex');
  const PAGE = 4096;
  const NEIGHBOURS = 4;
  // Only a mapping that was written to has anonymous pages.
  const WRITTEN_CODE = /^(\w+)-(\w+) r-xp (\w+) \S+ \d+ +(\/.*)\n(?:[A-Z].*\n)*?Anonymous: +[1-9]/gm;
  const memory = fs.openSync(`/proc/${pid}/mem`, 'r+');
  const [live, stored] = [Buffer.alloc(PAGE), Buffer.alloc(PAGE)];

  const restorePage = (address: number): void => {
    const traps: number[] = [];
    for (let at = live.indexOf(trap); at >= 0; at = live.indexOf(trap, at + 1)) {
      if (at % trap.length === 0 && stored.compare(trap, 0, trap.length, at, at + trap.length) !== 0) traps.push(at);
    }
    for (const at of traps) stored.copy(live, at, at, at + trap.length);
    for (const at of traps) {
      // Other changes beside it are a relocation or a patch of the program's own.
      const [from, to] = [Math.max(0, at - NEIGHBOURS), Math.min(PAGE, at + trap.length + NEIGHBOURS)];
      if (live.compare(stored, from, to, from, to) === 0) fs.writeSync(memory, stored, at, trap.length, address + at);
    }
  };

  try {
    const executable = fs.readlinkSync(`/proc/${pid}/exe`);
    for (const [, start, end, offset, path] of fs.readFileSync(`/proc/${pid}/smaps`, 'utf8').matchAll(WRITTEN_CODE)) {
      const source = path === executable ? `/proc/${pid}/exe` : `/proc/${pid}/root${path}`;
      if (!fs.existsSync(source)) continue;
      const [first, last, skipped] = [Number(`0x${start}`), Number(`0x${end}`), Number(`0x${offset}`)];
      const file = fs.openSync(source, 'r');
      for (let address = first; address < last; address += PAGE) {
        fs.readSync(memory, live, 0, PAGE, address);
        stored.fill(0, fs.readSync(file, stored, 0, PAGE, skipped + address - first));
        if (!live.equals(stored)) restorePage(address);
      }
      fs.closeSync(file);
    }
  } finally {
    fs.closeSync(memory);
  }
}
