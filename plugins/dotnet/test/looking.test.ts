import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import type { Reply } from 'debugmcp-plugin-api/testing';
import { valuesOf, Workbench } from './helpers.ts';
import { dotnetSdk } from './toolchains.ts';

const { skip, env } = await dotnetSdk();

describe('looking at a .NET program runs none of it', { skip }, () => {
  const bench = new Workbench('fixtures/tour', env);
  const open = async (name: string): Promise<Reply[]> =>
    (await bench.host.call('get_local_variables', { names: [name], depth: 3 })).variables[0].children;
  const statics = async () => {
    const { scopes } = await bench.host.call('get_scopes');
    const scope = scopes.find(({ name }: Reply) => name === 'Statics').variablesReference;
    return valuesOf((await bench.host.call('get_variables', { scope })).variables);
  };

  it('lists a property with the expression that reads it', async () => {
    await bench.start('looking', ['looking']);
    assert.deepEqual(valuesOf(await open('ids')), {
      last: '0',
      Kind: '"plain"',
      Next: '<not evaluated: ids.Next>',
      Corner: '<not evaluated: ids.Corner>',
    });
    assert.equal(valuesOf((await open('list'))[0]!.children).Next, '<not evaluated: list[0].Next>');
    // The field of the property that it overrides is not its value.
    assert.equal(valuesOf((await open('map'))[0]!.children).Kind, '<not evaluated: map.ElementAt(0).Value.Kind>');
    await bench.assertResults({
      'map.ElementAt(0).Value.Kind': '"ticket 1"',
      'ids.Corner.X = 5': /copy of a struct.*Assign the whole struct/,
    });
    assert.equal((await bench.host.move('continue_execution')).output, 'looked\n1 5 hi\ndone\n');
  });

  it('gives a static field only once its type is initialized', async () => {
    await bench.start('looking', ['looking', 'initialized']);
    await bench.assertResults({
      'Config.Retries': /Config\.Retries has no value, as its type is not initialized yet/,
      'Config.Retries = 9': /not initialized yet/,
      'Cache<int>.Size': '3',
      // It has no static constructor, so the language leaves the time open.
      'Cache<string>.Size': '3',
      'Untouched.Count': '0',
      'TimeSpan.MaxValue.Days': '10675199',
      'System.Threading.Timeout.InfiniteTimeSpan': '-00:00:00.0010000',
      'string.Empty': '""',
      'decimal.MaxValue > 0': 'true',
      'string.Empty = "x"': /static and read-only/,
    });
    assert.deepEqual(await statics(), { Greeting: '<not initialized yet>' });
    await bench.moveTo('continue_execution', 'initialized');
    await bench.assertResults({ 'Config.Retries': '5', 'Config.Zero': '0' });
    assert.deepEqual(await statics(), { Greeting: '"hi"' });
  });

  it('reads the properties of the framework’s types from their fields, as their getters give them', async () => {
    await bench.start('library', ['library-types']);
    const { variables: locals } = await bench.host.call('get_local_variables', { count: 100 });
    const { type, big, queue } = valuesOf(locals);
    assert.deepEqual([type, big, queue], ['typeof(List<int>)', `-1${'0'.repeat(30)}`, '[30, 31, 32, 33]']);
    const wanted = {
      date: 'Year DayOfWeek Kind Date TimeOfDay Ticks',
      duration: 'Hours TotalMinutes',
      uri: 'Host Port AbsolutePath Query Segments',
      version: 'Major Build Revision MajorRevision',
      builder: 'Length Capacity',
      stream: 'Length Position CanWrite',
      match: 'Success Index Value',
      waiting: 'IsValueCreated',
      made: 'IsValueCreated Value',
      task: 'Result Status IsCompleted IsFaulted',
      cancel: 'IsCancellationRequested CanBeCanceled',
      pair: 'Key Value',
      type: 'Name',
      error: 'Message HResult InnerException',
      file: 'Name DirectoryName FullName',
      watch: 'Elapsed ElapsedMilliseconds IsRunning',
      big: 'Sign IsEven',
      thread: 'ManagedThreadId Priority',
      odd: '[0] [1]',
    };
    const read: Record<string, string> = {};
    for (const [name, needed] of Object.entries(wanted)) {
      const members = Object.entries(valuesOf(await open(name))).filter(([, value]) => !value.startsWith('<not eval'));
      const missing = needed.split(' ').filter((member) => !members.some(([each]) => each === member));
      assert.deepEqual(missing, [], name);
      for (const [member, value] of members) read[name + (member.startsWith('[') ? '' : '.') + member] = value;
    }
    await bench.assertResults(read);
    assert.equal(valuesOf(await open('waiting')).Value, '<not evaluated: waiting.Value>');
  });

  it('does not run an exception’s own Message', async () => {
    const { lastStop } = await bench.start('rejected');
    const range = "big (Parameter 'n')\nActual value was 7.";
    assert.equal(
      lastStop.text,
      `Tour.Rejected: { sku = "mug" } <not evaluated: $exception.Message> ---> System.AggregateException: both (${range}) ---> System.ArgumentOutOfRangeException: ${range}`,
    );
    await bench.assertResults({
      '$exception.Message': '"no mug"',
      '$exception.InnerException.Message': JSON.stringify(`both (${range})`),
    });
  });

  it('ends at a failed assertion, as a plain run does', async () => {
    const stop = await bench.start('assert');
    assert.deepEqual([stop.lastStop.text, stop.location.function], ['Assertion failed: one more', 'Program.Main']);
    for (const end of [
      await bench.host.move('continue_execution'),
      await bench.start('assert', [], { breakOnExceptions: 'none' }),
    ]) {
      assert.equal(end.signal, 'SIGABRT');
      assert.doesNotMatch(end.output ?? '', /ran on/);
    }
  });
});
