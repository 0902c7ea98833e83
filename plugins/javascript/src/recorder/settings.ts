import type { RecordRequest } from 'debugmcp-plugin-api';
import { comparable } from '../injected/node-process.ts';

/** The variable that tells each Node process of its recording. */
export const SETTINGS_VARIABLE = 'DEBUGMCP_NODE_RECORD';

/** The variable that names the one test that was asked for. */
export const WANTED_TEST_VARIABLE = 'DEBUGMCP_NODE_TEST';

export interface Settings extends Pick<
  RecordRequest,
  'folder' | 'roots' | 'include' | 'exclude' | 'maxBytes' | 'deadline'
> {
  /** The words in NODE_OPTIONS that load the recorder. */
  flag: string;
}

export interface WantedTest {
  name: string;
  known: string[];
}

export type Selection = 'included' | 'user' | 'library' | 'excluded';

const DEPENDENCIES = /\/(node_modules|bower_components|jspm_packages|\.yarn|\.pnp\.[\w.]+)(\/|$)/;
const BUILDS = /\/(dist|\.next|\.nuxt|\.output)\//;
const FLAGS = process.platform === 'win32' ? 'i' : '';

export class FileFilter {
  readonly #roots: string[];
  readonly #include: RegExp[];
  readonly #exclude: RegExp[];

  constructor({ roots, include, exclude }: Pick<Settings, 'roots' | 'include' | 'exclude'>) {
    this.#roots = roots.map((root) => slashed(root).replace(/\/$/, ''));
    this.#include = include.map((pattern) => new RegExp(pattern, FLAGS));
    this.#exclude = exclude.map((pattern) => new RegExp(pattern, FLAGS));
  }

  select(path: string): Selection {
    const text = slashed(path);
    if (this.#exclude.some((pattern) => pattern.test(text))) return 'excluded';
    if (this.#include.some((pattern) => pattern.test(text))) return 'included';
    return this.#belowRoots(text).some((rest) => !DEPENDENCIES.test(rest)) ? 'user' : 'library';
  }

  wants(path: string): boolean {
    const selection = this.select(path);
    return selection === 'user' || selection === 'included';
  }

  isBuildOutput(path: string): boolean {
    return this.select(path) === 'user' && this.#belowRoots(slashed(path)).every((rest) => BUILDS.test(rest));
  }

  #belowRoots(path: string): string[] {
    return this.#roots
      .filter((root) => comparable(path).startsWith(comparable(`${root}/`)))
      .map((root) => path.slice(root.length));
  }
}

function slashed(path: string): string {
  return process.platform === 'win32' ? path.replaceAll('\\', '/') : path;
}
