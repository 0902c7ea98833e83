import type { Context, Dap, Plan } from 'debugmcp-plugin-api';
import { classify } from './classify.ts';
import { Debugpy, type Setting } from './debugpy.ts';
import { askWorkingFolder, relativeTo } from './working-folder.ts';
import type { Options } from '../options.ts';

/** For the handshakes that the plugin begins itself. */
export const INITIALIZE = {
  adapterID: 'python',
  clientID: 'debugmcp',
  pathFormat: 'path',
  linesStartAt1: true,
  columnsStartAt1: true,
};

/** A plan for a connection to debugpy, launched or attached. */
export function planFor(dap: Dap, setting: Setting, context: Context<Options>): Plan {
  const asked = setting.mapsWorkingFolder ? askWorkingFolder(dap) : undefined;
  const engine = new Debugpy(asked?.connection ?? dap, setting, context);
  const { variables } = engine;
  return {
    dap: asked ? relativeTo(asked.folder, engine.dap) : engine.dap,
    config: {
      // debugpy's own justMyCode would refuse breakpoints in libraries.
      justMyCode: false,
      breakOnSystemExit: [],
      variablePresentation: { all: 'hide', protected: 'inline' },
    },
    exceptionFilters: { uncaught: ['uncaught'], all: ['raised', 'uncaught'] },
    mapVariables: variables.mapper,
    classify: (code) => classify(code, setting.bootFolder),
    returnValue: (frame) => variables.returnValue(frame),
    conditions: {
      // The line break ends a trailing comment.
      toBoolean: (condition) => `not not (${condition}\n)`,
      toPrefilter: (condition) => `(${condition}\n)`,
    },
  };
}
