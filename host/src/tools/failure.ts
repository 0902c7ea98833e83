import { DebugError, isDebugError, messageOf, type ErrorCode } from 'debugmcp-plugin-api';
import { log } from '../common/log.ts';
import { withoutColours } from '../common/noise.ts';
import { brief, clip } from '../common/text.ts';
import { fitText, roomBeside } from './replies/budget.ts';

export interface Failure {
  success: false;
  error: string;
  code: ErrorCode;
}

const LINE_LENGTH = 300;
/** Bounds the search, in a request of very many texts. */
const MAX_SEARCHED = 100;

export function describeFailure(thrown: unknown): Failure {
  if (!isDebugError(thrown)) log('error', thrown instanceof Error ? String(thrown.stack) : String(thrown));
  const { message, code } = isDebugError(thrown)
    ? thrown
    : new DebugError(
        'internal_error',
        `debugmcp failed: ${messageOf(thrown)}`,
        'This is its own bug; please report it.',
      );
  return { success: false, error: withoutColours(message), code };
}

/** The agent has its own input, so an error repeats at most a line of it. Engines and compilers repeat it whole. */
export function shortenError(error: string, input: unknown): string {
  const long = textsIn(input).filter((text) => text.length > LINE_LENGTH || text.includes('\n'));
  const echoes = long.sort((a, b) => b.length - a.length).slice(0, MAX_SEARCHED);
  const forms = echoes.flatMap((text) => [text, JSON.stringify(text).slice(1, -1)]);
  const short = forms.reduce((message, echo) => message.replaceAll(echo, () => brief(echo)), error);
  // An engine may have repeated a part of it. The advice is at a line's end.
  const cut = (line: string): string =>
    line.length > 2 * LINE_LENGTH ? `${clip(line, LINE_LENGTH)}${fitText(line, LINE_LENGTH, 'end')}` : line;
  return fitText(long.length > 0 ? short.split('\n').map(cut).join('\n') : short, roomBeside({}), 'start');
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value.trim()];
  return typeof value === 'object' && value ? Object.entries(value).flat().flatMap(textsIn) : [];
}
