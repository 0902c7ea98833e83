import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/**
 * A file's bytes as text: UTF-8, or UTF-16 if a byte order mark says so. The mark is dropped, and bytes that are not
 * valid become U+FFFD.
 */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}
