import Module from 'node:module';
import { replace } from './patch.ts';
import { stripTypes, wantedPath } from './prepare.ts';
import type { Recording } from '../runtime/recording.ts';
import type { Scripts } from './scripts.ts';
import { DEFAULT_FRAMES } from './stacks.ts';

interface Hooks {
  recording: Recording;
  scripts: Scripts;
  ProgramError: ErrorConstructor;
  onLoaded: (module: NodeJS.Module, path: string) => void;
}

/** Every compiler for `require` ends here, and so caches nothing of ours. */
export function hookCommonJs({ recording, scripts, ProgramError, onLoaded }: Hooks): void {
  replace(Module.prototype, '_compile', {
    apply(original, module: NodeJS.Module, args: [source: string, path: string, format?: string]) {
      const [source, path, format] = args;
      if (typeof source === 'string' && wantedPath(path, recording.filter)) {
        const code = /typescript/.test(format ?? '') ? stripTypes(source) : source;
        if (code !== undefined) args[0] = scripts.prepare(path, code, 'module');
      }
      // This frame is left out of stack traces, and must not push out one of the program's.
      const makesRoom = ProgramError.stackTraceLimit === DEFAULT_FRAMES;
      if (makesRoom) Reflect.set(ProgramError, 'stackTraceLimit', DEFAULT_FRAMES + 1);
      try {
        const result: unknown = Reflect.apply(original, module, args);
        onLoaded(module, path);
        return result;
      } finally {
        if (makesRoom && ProgramError.stackTraceLimit === DEFAULT_FRAMES + 1) {
          Reflect.set(ProgramError, 'stackTraceLimit', DEFAULT_FRAMES);
        }
      }
    },
  });
}
