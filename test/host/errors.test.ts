import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HOST_TOOLS } from '../../host/src/tools/all.ts';
import { lines, startHost, write } from '../support.ts';

const FILL = { string: 'x', integer: 1 };

/** The text as each argument that can hold one. */
function placesFor({ type, items, properties, required = [] }, text) {
  if (type === 'string') return [text];
  if (type === 'array') return placesFor(items, text).map((item) => [item]);
  if (type !== 'object') return [];
  const needed = Object.fromEntries(required.map((key) => [key, FILL[properties[key].type]]));
  const members = Object.entries(properties ?? {}).filter(([key]) => !['host', 'url'].includes(key));
  const values = members.flatMap(([key, member]) => placesFor(member, text).map((each) => ({ [key]: each })));
  return [...values, { [text]: 1 }].map((each) => ({ ...needed, ...each }));
}

test('no error repeats more than a line of its input, and no reply outgrows its limit', async (t) => {
  const host = await startHost(t);
  const scriptPath = write(host, 'a.mock', lines('let x = 1', 'forever', 'pass', 'end'));
  for (const text of ['q'.repeat(200_000), 'q '.repeat(4000), 'one qq\ntwo qq\nthree qq']) {
    const check = (reply, what) => {
      assert.ok(JSON.stringify(reply).length <= 8000, `${what} is too long`);
      assert.doesNotMatch(reply.error ?? '', /(q ?){400}|three qq/, what);
    };
    check(await host.attempt(text), 'An unknown tool');
    for (const { name, schema } of HOST_TOOLS) {
      await host.call('close_debug_session', { all: true });
      await host.move('start_debugging', { scriptPath, stopOnEntry: true });
      for (const args of placesFor(schema, text)) {
        const base = {
          ...(name === 'start_debugging' && { scriptPath }),
          ...(schema.properties.timeout && { timeout: 1 }),
        };
        check(await host.attempt(name, { ...base, ...args }), `${name} ${JSON.stringify(args).slice(0, 60)}`);
      }
    }
  }
});

test('a launch that fails names the options that it ignored', async (t) => {
  const host = await startHost(t);
  const adapterLaunchConfig = { fautls: {}, faults: { launch: 'refuse' } };
  const scriptPath = write(host, 'a.mock', 'pass');
  assert.equal(
    await host.refuse('start_debugging', { scriptPath, adapterLaunchConfig }, 'launch_failed'),
    '`adapterLaunchConfig.fautls` is not known and was ignored; the nearest is `faults`. ' +
      'The launch failed. launch is scripted to fail. Fix that, then start again.',
  );
});

test('the first stop names the breakpoints that did not bind', async (t) => {
  const host = await startHost(t);
  const breakpoints = [{ line: 1 }, { function: 'nosuch' }];
  const stop = await host.move('start_debugging', {
    scriptPath: write(host, 'a.mock', lines('pass', 'pass')),
    breakpoints,
  });
  assert.deepEqual(stop.unbound, [{ id: 'b2', functionName: 'nosuch', verified: false }]);
  assert.equal((await host.move('step_over')).unbound, undefined);
});
