import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { rate, score } from './score.ts';

const manual = readFileSync(new URL('../../../docs/security.md', import.meta.url), 'utf8');

for (const [file, title] of [
  ['tuning', 'Tuning'],
  ['held-out', 'Held out'],
] as const) {
  test(`redaction has the error rates that the manual gives for the ${file} examples`, () => {
    const { secrets, plain, leaked, hidden } = score(file);
    const row = manual.split('\n').find((line) => line.startsWith(`| ${title} `)) ?? '';
    const published = row.split('|').map((cell) => cell.trim());
    assert.deepEqual([rate(leaked, secrets), rate(hidden, plain)], published.slice(2, 4));
  });
}
