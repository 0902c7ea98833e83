import { dirname, isAbsolute } from 'node:path';
import { DebugError } from 'debugmcp-plugin-api';
import { kindOf, realPath } from '../../common/files.ts';
import { brief, clip, nearest } from '../../common/text.ts';
import { claimsFile, type Language } from '../../plugins/catalog.ts';
import { findSource } from '../../plugins/probe.ts';
import { requireFile, resolvePath } from '../sources/paths.ts';
import { readLines, requireLine, type Syntax } from '../sources/source-file.ts';
import { languagesOf, type SessionSetup, type StartSpec } from '../start-spec.ts';
import type { BreakpointSpec, FunctionPlace, LinePlace } from './breakpoint.ts';
import { parseHitCondition } from './hit-condition.ts';
import { parseLogMessage } from './log-message.ts';
import { findStatement, nearestLine } from './statement.ts';

/** A breakpoint as the agent describes it. */
export interface BreakpointArguments extends Omit<BreakpointSpec, 'place'> {
  file?: string;
  line?: number;
  expectedContent?: string;
  statement?: string;
  nearLine?: number;
  function?: string;
}

export interface AddressScope {
  /** Several, under a command. */
  languages: Language[];
  /** What relative paths are tried against, in order. */
  bases: string[];
  defaultFile: string | undefined;
  /** On an attached target, a file may exist only there. */
  remote: boolean;
}

export interface Resolved {
  spec: BreakpointSpec;
  warning?: string;
}

const MAX_LISTED = 10;

export function addressScopeOf(spec: StartSpec | undefined, setup: SessionSetup): AddressScope {
  return {
    languages: spec ? languagesOf(spec) : [setup.language],
    bases: spec?.bases ?? [setup.workspaceRoot],
    defaultFile: spec?.target.program,
    remote: spec?.mode === 'attach',
  };
}

/** Checks a breakpoint's arguments against the source. It changes nothing. */
export async function resolveBreakpoint(args: BreakpointArguments, scope: AddressScope): Promise<Resolved> {
  const { condition, hitCondition, logMessage, suspendPolicy } = args;
  if (hitCondition) parseHitCondition(hitCondition);
  if (logMessage) parseLogMessage(logMessage);
  const { place, warning } = await resolvePlace(args, scope);
  const isIgnored = suspendPolicy === 'thread' && !scope.languages.some(({ manifest }) => manifest.suspendsThreads);
  const policyWarning = isIgnored ? 'This engine stops all threads at a breakpoint.' : undefined;
  return {
    spec: { place, condition, hitCondition, logMessage, suspendPolicy },
    warning: [warning, policyWarning].filter(Boolean).join(' ') || undefined,
  };
}

async function resolvePlace(
  args: BreakpointArguments,
  scope: AddressScope,
): Promise<{ place: LinePlace | FunctionPlace; warning?: string }> {
  const { line, statement, expectedContent } = args;
  const ways = (['line', 'statement', 'function'] as const).filter((way) => args[way] !== undefined);
  if (ways.length !== 1) {
    throw invalid(`Give one of \`line\`, \`statement\` or \`function\`, not ${ways.join(' and ') || 'none'}.`);
  }
  if (expectedContent && !line) throw invalid('`expectedContent` goes with `line`', 'Leave it out.');
  if (args.nearLine && !statement) throw invalid('`nearLine` goes with `statement`', 'Leave it out.');
  if (args.function) {
    const warning = args.file && '`file` does not narrow a function breakpoint; qualify the name instead.';
    return { place: { function: args.function.trim() }, warning };
  }

  const given = args.file ?? scope.defaultFile;
  if (!given) throw invalid('`file` is required with `line` or `statement`.');
  const path = await locate(given, scope);
  if (line && !expectedContent && (scope.remote || !isAbsolute(path)) && !kindOf(path)) {
    return { place: { file: path, line }, warning: 'There is no such file here, so the line was not checked.' };
  }
  const file = realPath(requireFile(path));
  const { languages } = scope;
  const syntax: Syntax =
    (languages.length === 1 ? languages[0] : languages.find((each) => claimsFile(each, file)))?.manifest ?? {};
  const lines = readLines(file, syntax);
  const comments = syntax.lineComments ?? [];
  if (!line) return byStatement({ file, lines, syntax, statement: statement?.trim() ?? '' }, args.nearLine, comments);
  const content = requireLine(file, lines, line);
  if (expectedContent && findStatement([content], expectedContent, comments).lines.length === 0) {
    const elsewhere = findStatement(lines, expectedContent, comments).lines.slice(0, MAX_LISTED);
    const next = elsewhere.length > 0 ? `That text is on line ${elsewhere.join(', ')}` : 'Check the line number';
    const around = listing(
      lines,
      [-3, -2, -1, 0, 1, 2, 3].map((offset) => line + offset).filter((near) => near >= 1 && near <= lines.length),
    );
    const cause = `Line ${line} of ${file} is not "${brief(expectedContent)}", so nothing was set`;
    throw new DebugError('content_mismatch', cause, `${next}. The lines around:\n${around}`);
  }
  return { place: { file, line, lines, syntax, statement: expectedContent?.trim() } };
}

/** An absolute path, or a name that the plugin says its engine understands. */
export async function locate(given: string, { languages, bases, defaultFile }: AddressScope): Promise<string> {
  const path = resolvePath(given, bases);
  if (kindOf(path) || isAbsolute(given)) return path;
  const folders = defaultFile ? [dirname(defaultFile), ...bases] : bases;
  const answers = await Promise.all(languages.map((language) => findSource(language, given, folders)));
  // Among several languages, only a file that exists says which of them is meant.
  return answers.find((found) => found && (languages.length === 1 || kindOf(found))) ?? path;
}

function byStatement(
  wanted: Required<Omit<LinePlace, 'line'>>,
  nearLine: number | undefined,
  comments: string[],
): { place: LinePlace; warning?: string } {
  const { file, lines, statement } = wanted;
  if (!statement || /[\r\n]/.test(statement)) throw invalid('`statement` must be the text of one line.');
  const quoted = `"${brief(statement)}"`;
  const matches = findStatement(lines, statement, comments);
  const line = nearestLine(matches.lines, nearLine ?? 1);
  if (!line) {
    const trimmed = lines.map((each) => each.trim().slice(0, 200));
    const guess = nearest(statement, trimmed.filter(Boolean));
    const hint = guess ? ` The most like it is\n${listing(lines, [trimmed.indexOf(guess) + 1])}` : '';
    const advice = guess?.includes('\uFFFD')
      ? 'That line is not valid UTF-8, so give `line`.'
      : 'Copy the text, or give `line`.';
    throw new DebugError('invalid_location', `No line of ${file} has ${quoted}.${hint}`, advice);
  }
  if (matches.lines.length > 1 && !nearLine) {
    const cause = `${matches.lines.length} lines of ${file} have ${quoted}`;
    const listed = listing(lines, matches.lines.slice(0, MAX_LISTED));
    throw new DebugError('invalid_location', cause, `Pick one with \`nearLine\`:\n${listed}`);
  }
  return {
    place: { ...wanted, line },
    warning: matches.whole ? undefined : `${quoted} is only a part of line ${line}.`,
  };
}

function listing(lines: readonly string[], numbers: number[]): string {
  return numbers.map((number) => `${number}: ${clip(lines[number - 1] ?? '', 160)}`).join('\n');
}

function invalid(cause: string, advice?: string): DebugError {
  return new DebugError('invalid_argument', cause, advice);
}
