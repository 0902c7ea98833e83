import { crc32 } from 'node:zlib';

const NAME = Buffer.from('META-INF/MANIFEST.MF');
const MANIFEST = Buffer.from('Premain-Class: debugmcp.Agent\nCan-Retransform-Classes: true\n');
/** 1 January 1980, at midnight. */
const MODIFIED = 0x21_0000;

/** A zip file with only the agent's manifest, uncompressed. The `jar` tool would cost the start of a JVM. */
export function agentJar(): Buffer {
  const size = MANIFEST.length;
  // The version that it takes to read it, no flags and no compression, and then the facts of the entry.
  const entry = [
    le(2, 10),
    le(4, 0),
    le(4, MODIFIED),
    le(4, crc32(MANIFEST)),
    le(4, size),
    le(4, size),
    le(4, NAME.length),
  ];
  const file = Buffer.concat([le(4, 0x0403_4b50), ...entry, NAME, MANIFEST]);
  const directory = Buffer.concat([le(4, 0x0201_4b50), le(2, 10), ...entry, Buffer.alloc(14), NAME]);
  const end = [le(4, 0x0605_4b50), le(4, 0), le(2, 1), le(2, 1), le(4, directory.length), le(4, file.length), le(2, 0)];
  return Buffer.concat([file, directory, ...end]);
}

function le(length: number, value: number): Buffer {
  const bytes = Buffer.alloc(length);
  bytes.writeUIntLE(value, 0, length);
  return bytes;
}
