import type { Fn } from '../events/model.ts';
import type { Recording } from '../recording.ts';

/**
 * How much each function is worded like a text, from 0 to 1. A test is named for what it checks, and the code that
 * handles `fmt: skip` says so. A word counts for more the fewer functions have it, and most in a function's name.
 */
export function likenessTo(
  recording: Recording,
  functions: Fn[],
  texts: [text: string, weight: number][],
): Map<Fn, number> {
  const wanted = new Map<string, number>();
  for (const [text, weight] of texts) {
    for (const word of wordsIn(text)) wanted.set(word, Math.max(wanted.get(word) ?? 0, weight));
  }
  const described = functions.map((fn) => {
    const source = recording.sources.get(fn.path)?.slice(fn.line - 1, Math.min(fn.endLine, fn.line + 400)) ?? [];
    return { fn, name: wordsIn(fn.name), body: wordsIn(source.join('\n')) };
  });
  const rarity = new Map<string, number>();
  for (const word of wanted.keys()) {
    const count = described.filter(({ name, body }) => body.has(word) || name.has(word)).length;
    rarity.set(word, Math.log((functions.length + 1) / (count + 0.5)));
  }
  const sumOver = (words: Set<string>): number =>
    [...wanted].reduce((sum, [word, weight]) => sum + (words.has(word) ? weight * (rarity.get(word) ?? 0) : 0), 0);
  const scores = described.map(({ name, body }) => sumOver(name) + (2 * sumOver(body)) / (body.size + 10) ** 0.25);
  const best = Math.max(...scores, 1);
  return new Map(described.map(({ fn }, index) => [fn, (scores[index] ?? 0) / best]));
}

function wordsIn(text: string): Set<string> {
  const words = text.replace(/\\[nt]/g, ' ').match(/[A-Z]{2,}(?![a-z])|[A-Za-z][a-z]+/g) ?? [];
  return new Set(words.map((word) => word.toLowerCase().replace(/(?<=...)(ing|ed|es|e|s)$/, '')));
}
