import type { ChildrenPage, Variable } from 'debugmcp-plugin-api';
import * as Type from 'typebox';
import { sizeOf } from '../common/json.ts';
import {
  closedObject,
  flag,
  FROM_ONE,
  FROM_ZERO,
  integer,
  list,
  programData,
  required,
  text,
  type ValuesOf,
} from '../common/fields.ts';
import { brief } from '../common/text.ts';
import type { Stop } from '../session/stop.ts';
import { readChildren } from '../session/variables/children.ts';
import type { ShownVariable } from '../session/variables/show.ts';
import { fit, nextStart, roomBeside } from './replies/budget.ts';
import * as shared from './replies/fields.ts';

const PAGE = 32;
const MAX_PAGE = 200;
const MAX_DEPTH = 8;
/** `names` looks through this many children at most. */
const SEARCHED = 10_000;

export const pageArguments = {
  names: list(text(), 'Only these'),
  start: integer(undefined, FROM_ZERO),
  count: integer(`${PAGE} by default, at most ${MAX_PAGE}`, FROM_ONE),
  depth: integer('Levels to show (1)', { minimum: 0, maximum: MAX_DEPTH }),
};

const opened = { children: Type.Optional(Type.Unsafe<object[]>({ type: 'array' })), total: integer() };

export const pageReply = {
  variables: required(list(closedObject({ ...shared.variable, expandable: flag(), ...opened }))),
  count: integer(),
  total: required(integer()),
  nextStart: integer(),
  notFound: list(programData()),
  truncation: shared.truncation,
};

interface Listed extends ShownVariable {
  variablesReference: number;
  expandable: boolean;
  children?: Listed[];
  /** Set when `children` is not all of them. */
  total?: number;
}

export interface PageSource {
  stop: Stop;
  ancestors: string[];
  read(start: number, count: number): Promise<ChildrenPage>;
}

/** One page of variables, opened to `depth` for as long as the reply has room. */
export async function variablePage<Head extends object>(
  source: PageSource,
  args: ValuesOf<typeof pageArguments>,
  head: Head,
): Promise<ValuesOf<typeof pageReply> & Head> {
  const { start = 0, depth = 1 } = args;
  const count = Math.min(args.count ?? PAGE, MAX_PAGE);
  const names = args.names?.length ? args.names : undefined;
  const found = names ? await search(source, names) : undefined;
  const page = found ? slicePage(found.variables, start, count) : await source.read(start, count);
  const notFound =
    found?.missing.length && !found.note
      ? fit(
          found.missing.map((name) => brief(name)),
          1000,
        )
      : undefined;

  const room = roomBeside({ head, notFound }, count > PAGE);
  const variables = fit(show(source.stop, page.variables, source.ancestors), room);
  const isWhole = await open(source.stop, variables, depth - 1, room - sizeOf(variables));
  const next = nextStart(start, variables.length, page.total);
  const notes = [
    next !== undefined && `${page.total - next} more: call again with start: ${next}.`,
    !isWhole && 'Not every child is shown: call get_variables with its parent as `scope`.',
    found?.note,
  ];
  const truncation = notes.filter(Boolean).join(' ') || undefined;
  return { variables, count: variables.length, total: page.total, nextStart: next, ...head, notFound, truncation };
}

export function slicePage(variables: Variable[], start: number, count: number): ChildrenPage {
  return { variables: variables.slice(start, start + count), total: variables.length };
}

async function search(
  source: PageSource,
  names: string[],
): Promise<{ variables: Variable[]; missing: string[]; note?: string }> {
  const all = await source.read(0, SEARCHED);
  // A map's text keys are listed in quotes, which the agent may leave out.
  const answersTo =
    (name: string) =>
    (variable: Variable): boolean =>
      variable.name === name || variable.name.replace(/^(["'])(.*)\1$/s, '$2') === name;
  const variables = all.variables.filter((variable) => names.some((name) => answersTo(name)(variable)));
  const missing = names.filter((name) => !variables.some(answersTo(name)));
  const isUnsure = missing.length > 0 && all.total > SEARCHED;
  const note = isUnsure ? `Only the first ${SEARCHED} were searched; use evaluate_expression for the rest.` : undefined;
  return { variables, missing, note };
}

function show(stop: Stop, variables: Variable[], ancestors: string[]): Listed[] {
  return variables.map((variable) => {
    const { variablesReference = 0, ...shown } = stop.show(variable, ancestors);
    return { ...shown, variablesReference, expandable: variablesReference > 0 };
  });
}

/** Adds children a level at a time, so that one deep branch cannot use up the room. Says whether all were added. */
async function open(stop: Stop, top: Listed[], levels: number, room: number): Promise<boolean> {
  let isWhole = true;
  for (let level = top; levels > 0; levels--, level = level.flatMap(({ children }) => children ?? [])) {
    for (const variable of level) {
      const reference = stop.references.get(variable.variablesReference);
      if (!reference) continue;
      const { variables, total } = await readChildren(stop, { parent: reference.parent, start: 0, count: PAGE });
      const children = fit(show(stop, variables, reference.ancestors), room);
      const addition = { children, total: children.length < total ? total : undefined };
      room -= sizeOf(addition);
      if (room < 0) return false;
      Object.assign(variable, addition);
      isWhole &&= children.length === total;
    }
  }
  return isWhole;
}
