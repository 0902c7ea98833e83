import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { wrapDap, type Context, type Dap, type DebugProtocol } from 'debugmcp-plugin-api';

/** Passes on the engine's warnings, and lets it tell a source file from the one that was built. */
export function adaptEngine(inner: Dap, context: Context): Dap {
  return wrapDap(inner, {
    requests: {
      setBreakpoints: (args) =>
        inner.request('setBreakpoints', {
          ...args,
          source: { ...args.source, checksums: checksumsOf(args.source.path ?? '') },
        }),
    },
    event(event, emit) {
      if (event.event === 'output' && event.body.category === 'important') context.warn(event.body.output);
      else emit(event);
    },
  });
}

/** All that the compiler may have recorded for this text. A checkout can change line ends, which moves no line. */
function checksumsOf(file: string): DebugProtocol.Checksum[] {
  let text: string;
  try {
    text = readFileSync(file, 'latin1');
  } catch {
    // The path is the target's, and the file is not on this machine under it.
    return [];
  }
  const forms = new Set([text, text.replace(/\r?\n/g, '\n'), text.replace(/\r?\n/g, '\r\n')]);
  return [...forms].flatMap((form) =>
    (['SHA1', 'SHA256'] as const).map((algorithm) => ({
      algorithm,
      checksum: createHash(algorithm).update(form, 'latin1').digest('hex'),
    })),
  );
}
