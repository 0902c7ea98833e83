import { parse, type Comment, type Program } from 'acorn';
import type { RewriteRequest } from '../script.ts';

export interface Parsed {
  program: Program;
  comments: Comment[];
  mapUrl?: string;
}

export function parseSource(source: string, form: RewriteRequest['form']): Parsed {
  const parseAs = (sourceType: 'module' | 'script'): Parsed => {
    const comments: Comment[] = [];
    const program = parse(source, {
      ecmaVersion: 'latest',
      sourceType,
      preserveParens: true,
      allowReturnOutsideFunction: true,
      onComment: comments,
    });
    const mapUrl = comments.flatMap(({ value }) => /^[#@] sourceMappingURL=(\S+)/.exec(value)?.[1] ?? []).at(-1);
    return { program, comments, mapUrl };
  };
  const isLikelyModule = form === 'module' && /^(import|export)\b|\bexport ?\{/m.test(source);
  try {
    return parseAs(isLikelyModule ? 'module' : 'script');
  } catch (error) {
    try {
      return parseAs(isLikelyModule ? 'script' : 'module');
    } catch {
      throw error;
    }
  }
}

/** The offset of the next token. */
export function findToken(source: string, from: number): number {
  const blank = /(?:\s|\/\/.*|\/\*[^]*?\*\/)*/y;
  blank.lastIndex = from;
  return from + blank.exec(source)![0].length;
}

/** Where the token before an offset ends. */
export function endOfTokenBefore(source: string, offset: number, comments: Comment[]): number {
  let end = offset;
  for (;;) {
    const comment = comments.find((each) => each.end === end);
    if (comment) end = comment.start;
    else if (/\s/.test(source[end - 1] ?? '')) end--;
    else return end;
  }
}
