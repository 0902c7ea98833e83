// An item's value from bytes that were copied, in the notation of the debugger's variables.
import { isNumeric, type Encoding } from '../data/encoding.ts';
import { showWithin } from '../data/show.ts';
import { greatest } from '../generated/local-layout.ts';
import type { Item } from '../program.ts';
import { cutTable, shorten } from '../variables/view.ts';
import { membersOf, offsetOf } from './layout.ts';

export const GROUP_ROOM = 200;
export const TEXT_ROOM = 1000;
const TEXT: Encoding = { kind: 'text', isJustified: false };

/** `bytes` start with the item, and may end before its `size`. Nothing if too few are there. */
export function preview(item: Item | undefined, bytes: Buffer, size: number, room = GROUP_ROOM): string | undefined {
  const { encoding } = item ?? { encoding: TEXT };
  if (item && encoding.kind === 'group') return previewGroup(item, bytes.subarray(0, size), size, room);
  if (bytes.length < size && (bytes.length < 2 || isNumeric(encoding) || encoding.kind === 'pointer')) return undefined;
  // The room has its quotes too.
  return showWithin(bytes.subarray(0, size), encoding, TEXT_ROOM + 2, size).value;
}

/** All occurrences, which fill `size` bytes. */
export function previewTable(item: Item, bytes: Buffer, size: number, room = GROUP_ROOM): string {
  const { stride = size } = item.occurs ?? {};
  const count = Math.floor(size / stride);
  const parts: string[] = [];
  for (let left = room; parts.length < count && left > 0;) {
    const value = previewMember(item, bytes.subarray(parts.length * stride), greatest(item.size), left);
    if (value === undefined) break;
    parts.push(value);
    left -= value.length + 2;
  }
  return `[${[...parts, ...(parts.length < count ? [cutTable(count)] : [])].join(', ')}]`;
}

function previewGroup(group: Item, bytes: Buffer, size: number, room: number): string | undefined {
  if (bytes.length === 0) return undefined;
  const parts: string[] = [];
  let left = room;
  for (const member of membersOf(group)) {
    const at = offsetOf(member) - offsetOf(group);
    const { max = 1, stride = greatest(member.size) } = member.occurs ?? {};
    // A table of varying size ends with its group.
    const length = Math.max(0, Math.min(max * stride, size - at));
    const show = member.occurs ? previewTable : previewMember;
    const value = left > 0 && at >= 0 ? show(member, bytes.subarray(at), length, left - member.name.length) : undefined;
    parts.push(value === undefined ? '…' : `${member.name}: ${value}`);
    if (value === undefined) break;
    left -= member.name.length + value.length + 4;
  }
  return `{${parts.join(', ')}}`;
}

function previewMember(item: Item, bytes: Buffer, size: number, room: number): string | undefined {
  const value = preview(item, bytes, size, room);
  return value && shorten({ value }).value;
}
