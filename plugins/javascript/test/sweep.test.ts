import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sweep } from '../../../test/sweep/sweep.ts';
import { serve } from './support.ts';
import { goal, programs } from './sweep/programs.ts';

const { host, project } = await serve();

for (const [name, prepare] of Object.entries(programs)) {
  test(`the expressions of a paused line evaluate: ${name}`, async () => {
    const { evaluated, share, failures } = await sweep(host, {
      ...(await prepare(project().folder)),
      limit: 50,
      seed: 1,
    });
    assert.ok(evaluated > 30, `Only ${evaluated} were evaluated.`);
    assert.ok(share >= goal, JSON.stringify(failures, null, 1));
  });
}
