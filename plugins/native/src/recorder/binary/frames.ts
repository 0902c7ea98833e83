// The canonical frame address, from `.eh_frame`. It is the same all through a call, and so tells one call from another.
import type { Image } from './image.ts';
import { Reader } from './reader.ts';

/** From this address on, the frame's address is a register plus an offset. The register is -1 where it is neither. */
export interface FrameRule {
  address: number;
  register: number;
  offset: number;
}

interface Common {
  codeAlignment: number;
  dataAlignment: number;
  encoding: number;
  hasAugmentation: boolean;
  instructions: Buffer;
}

/** The operands of the instructions that leave the frame's address alone: `u` is a LEB128, and `b` a block. */
const OPERANDS: Record<number, string> = {
  5: 'uu',
  6: 'u',
  7: 'u',
  8: 'u',
  9: 'uu',
  16: 'ub',
  17: 'uu',
  20: 'uu',
  21: 'uu',
  22: 'ub',
  46: 'u',
};

export class FrameTable {
  readonly #entries = new Map<number, { common: Common; instructions: Buffer }>();

  constructor(image: Image) {
    const reader = new Reader(image.section('.eh_frame'));
    const sectionAddress = image.elf.addressOf('.eh_frame');
    const commons = new Map<number, Common>();
    for (let length; reader.at + 8 < reader.bytes.length && (length = reader.unsigned(4));) {
      const [start, end] = [reader.at, reader.at + length];
      const back = reader.unsigned(4);
      const common = commons.get(start - back);
      if (back === 0) commons.set(start - 4, readCommon(reader, end));
      else if (common) {
        const address =
          (common.encoding & 0x10 ? sectionAddress + reader.at : 0) + readPointer(reader, common.encoding);
        readPointer(reader, common.encoding);
        if (common.hasAugmentation) reader.block(reader.uleb());
        this.#entries.set(address, { common, instructions: reader.block(end - reader.at) });
      }
      reader.at = end;
    }
  }

  /** For the function that starts at an address, in order. */
  rulesOf(address: number): FrameRule[] {
    const entry = this.#entries.get(address);
    if (!entry) return [];
    const { codeAlignment, dataAlignment, instructions } = entry.common;
    const reader = new Reader(Buffer.concat([instructions, entry.instructions]));
    let rule: FrameRule = { address, register: -1, offset: 0 };
    const [rules, saved] = [[rule], [] as FrameRule[]];
    const advance = (by: number): void =>
      void rules.push((rule = { ...rule, address: rule.address + by * codeAlignment }));
    while (reader.at < reader.bytes.length) {
      const code = reader.unsigned(1);
      if (code >> 6 === 1) advance(code & 63);
      else if (code >> 6 === 2) reader.uleb();
      else if (code >= 2 && code <= 4) advance(reader.unsigned(2 ** (code - 2)));
      else if (code === 10) saved.push({ ...rule });
      else if (code === 11) Object.assign(rule, saved.pop(), { address: rule.address });
      else if (code === 15) [rule.register] = [-1, reader.block(reader.uleb())];
      else if (code === 12 || code === 13 || code === 18) rule.register = reader.uleb();
      if (code === 12 || code === 14) rule.offset = reader.uleb();
      if (code === 18 || code === 19) rule.offset = reader.sleb() * dataAlignment;
      for (const operand of OPERANDS[code] ?? '') {
        const number = reader.uleb();
        if (operand === 'b') reader.at += number;
      }
    }
    return rules;
  }
}

function readCommon(reader: Reader, end: number): Common {
  reader.at++;
  const [augmentation, codeAlignment, dataAlignment] = [reader.text(), reader.uleb(), reader.sleb(), reader.uleb()];
  const hasAugmentation = augmentation.startsWith('z');
  const data = new Reader(reader.block(hasAugmentation ? reader.uleb() : 0));
  let encoding = 0;
  for (const letter of augmentation) {
    if (letter === 'R') encoding = data.unsigned(1);
    else if (letter === 'L') data.at++;
    else if (letter === 'P') readPointer(data, data.unsigned(1));
  }
  return { codeAlignment, dataAlignment, encoding, hasAugmentation, instructions: reader.block(end - reader.at) };
}

function readPointer(reader: Reader, encoding: number): number {
  const size = [8, 8, 2, 4, 8][encoding & 7] ?? 8;
  return encoding & 8 ? reader.signed(size) : reader.unsigned(size);
}
