import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { inputsOf } from '../src/build/depfile.ts';
import { classifier } from '../src/run/classify.ts';
import { refusalOf, explainRefusal } from '../src/run/ptrace.ts';

it('reads back any names from a compiler’s list of inputs', () => {
  const name = fc
    .string({ unit: fc.constantFrom('a', ' ', '#', '$', ':', 'é'), minLength: 1 })
    .map((text) => `/src/${text}.h`);
  fc.assert(
    fc.property(fc.array(name), fc.constantFrom(' ', ' \\\n ', ' \\\r\n '), (names, gap) => {
      const escaped = names.map((each) => each.replaceAll(/[ #]/g, '\\$&').replaceAll('$', '$$$$'));
      assert.deepEqual(inputsOf(`/out/0.o: ${escaped.join(gap)}\n\n/src/other.h:\n`, '/'), names);
    }),
    { seed: 5 },
  );
});

it('tells the user’s code from libraries and runtimes', () => {
  const kinds = {
    '/home/me/shop/include/cart.h': 'user',
    '/usr/src/app/main.c': 'user',
    '/usr/include/boost/any.hpp': 'library',
    '/home/me/shop/build/_deps/fmt/format.h': 'library',
    '/usr/include/c++/12/bits/stl_vector.h': 'internal',
    './nptl/pthread_kill.c': 'internal',
  };
  const classify = classifier({});
  assert.deepEqual(Object.fromEntries(Object.keys(kinds).map((path) => [path, classify({ path })])), kinds);
});

it('names why ptrace was refused, and the fix', () => {
  const cause = (status: string, scope: string | undefined, uid: number) =>
    JSON.stringify(refusalOf(7, (path) => (path === '/proc/7/status' ? status : scope), uid));
  assert.match(cause('TracerPid:\t9\nUid:\t1000', '1', 1000), /process 9 is debugging it/);
  assert.match(cause('TracerPid:\t0\nUid:\t33', '1', 1000), /belongs to user 33/);
  assert.match(cause('TracerPid:\t0\nUid:\t1000', '1', 1000), /sysctl kernel\.yama\.ptrace_scope=0/);
  assert.match(cause('TracerPid:\t0\nUid:\t0', '3', 0), /until the next boot/);
  assert.equal(cause('TracerPid:\t0\nUid:\t0', undefined, 0), undefined);
});

it('claims a refused ptrace only if the engine or the system shows one', { skip: process.getuid?.() !== 0 }, () => {
  const explained = (words: string) => explainRefusal(process.pid, new Error(words)).message;
  assert.match(explained('Operation not permitted'), /^The system refused ptrace: .*(SYS_PTRACE|DevToolsSecurity)/);
  assert.match(explained('lost connection'), /^lost connection\. If ptrace was refused, /);
});
