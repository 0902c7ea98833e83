import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DebugError, messageOf, type Context, type RecordRequest } from 'debugmcp-plugin-api';
import type { Build } from '../build/build.ts';
import { withoutProbes, type Unit } from '../generated/unit.ts';
import { buildRuntime, LIBRARY_AT, pathBytes, planHeader, planPath, wordBytes } from '../probes/plan.ts';
import { pointsOf } from '../probes/points.ts';
import { convert } from './convert.ts';
import { SiteBuilder, Sites } from './sites.ts';

/** The segments of a run's start that are kept. Twice as many are kept of its end, and of code that runs for the first time. */
const BUDGET = 96;
const INCLUDED_FACTOR = 20;
const LOG_ENDING = '.cobol';

/** The COBOL programs of one recorded command. */
export class Recording {
  readonly #request: RecordRequest;
  readonly #context: Context;
  readonly #sites = new Sites();
  readonly #armed = new Map<Build, Promise<void>>();

  constructor(request: RecordRequest, context: Context) {
    this.#request = request;
    this.#context = context;
  }

  /** From then on, each process that runs the build leaves a log. */
  arm(build: Build): Promise<void> {
    const armed = this.#armed.get(build) ?? this.#arm(build);
    this.#armed.set(build, armed);
    return armed;
  }

  finish(): void {
    const { folder, maxBytes } = this.#request;
    for (const name of readdirSync(folder).filter((each) => each.endsWith(LOG_ENDING))) {
      const path = join(folder, name);
      try {
        convert(path, `${path}.events`, this.#sites, maxBytes);
      } catch (error) {
        this.#context.warn(`The end of a COBOL process is missing: ${messageOf(error)}`);
      }
      rmSync(path);
    }
  }

  async #arm(build: Build): Promise<void> {
    const [units, library] = await Promise.all([build.readUnits(), buildRuntime(this.#context)]);
    if (!library)
      throw new DebugError('missing_toolchain', 'Recording COBOL needs Linux and `cc`', 'Use start_debugging.');
    const { folder, include } = this.#request;
    const budget =
      BUDGET * (units.some(({ files }) => files.some((file) => matches(include, file))) ? INCLUDED_FACTOR : 1);
    const header = planHeader({ owner: -1, budget, log: folder });
    pathBytes(library).copy(header, LIBRARY_AT);
    for (const unit of units) {
      if (unit.isProbed) writeFileSync(planPath(unit), Buffer.concat([header, wordBytes(this.#planOf(unit))]));
      else this.#context.warn(`${unit.files[0]} ran unrecorded, as its C did not compile with the recorder's changes`);
    }
  }

  #planOf(unit: Unit): number[] {
    const c = withoutProbes(readFileSync(join(unit.folder, unit.name), 'latin1')).split('\n');
    const isExcluded = (path: string): boolean => matches(this.#request.exclude, path);
    const plan = Array.from({ length: c.length + 1 }, () => 0);
    for (const program of unit.programs.filter(({ header }) => !isExcluded(header.file))) {
      const points = pointsOf(program, c);
      const builder = new SiteBuilder(this.#sites, program, points, isExcluded);
      for (const point of points) {
        const site = builder.siteOf(point);
        if (site) plan[point.line] = plan.length;
        for (const word of site ?? []) plan.push(word);
      }
    }
    return plan;
  }
}

function matches(patterns: string[], path: string): boolean {
  return patterns.some((pattern) => new RegExp(pattern).test(path));
}
