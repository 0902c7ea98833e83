import assert from 'node:assert/strict';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { refusalIn, requireFit } from '../../plugins/go/src/delve/versions.ts';
import { translateLaunchEntry as go } from '../../plugins/go/src/launch-entry.ts';
import { translateLaunchEntry as node } from '../../plugins/javascript/src/launch-entry.ts';
import { translateNativeEntry as native } from '../../plugins/native/src/launch-entry.ts';
import { translateLaunchEntry as ruby } from '../../plugins/ruby/src/launch-entry.ts';

const here = import.meta.filename;
const workspace = dirname(here);
const plain = (entry) => JSON.parse(JSON.stringify(entry));

test("a Go program runs in its own folder, and Node's port has a default", () => {
  assert.equal(go({ program: here }, '/').cwd, workspace);
  assert.equal(go({ program: here, cwd: 'other' }, '/').cwd, 'other');
  assert.equal(node({ request: 'attach' }, workspace).port, 9229);
  assert.equal(node({ request: 'attach', processId: 5 }, workspace).port, undefined);
});

test("Ruby's entries give a shell line", () => {
  assert.equal(ruby({ command: 'rake', script: 'test', args: ['-v'] }, workspace).command, 'rake test -v');
  assert.equal(ruby({ type: 'ruby_lsp', program: 'ruby -Itest a.rb' }, workspace).command, 'ruby -Itest a.rb');
});

test('a native entry with a server is an attach', () => {
  const entry = { program: 'app', miDebuggerServerAddress: 'box:1234', sourceFileMap: { '/b': { editorPath: 'src' } } };
  assert.deepEqual(plain(native({ request: 'launch', args: [], ...entry }, workspace)), {
    request: 'attach',
    host: 'box',
    port: '1234',
    program: join(workspace, 'app'),
    pathMappings: [{ remoteRoot: '/b', localRoot: 'src' }],
  });
});

test("a source map onto the root is the editor's own", () => {
  assert.deepEqual(native({ sourceFileMap: { '//wsl$/Debian': '/' } }, workspace).pathMappings, []);
});

test('a Delve that does not fit the Go gets the command for one that does', () => {
  requireFit(24, 26);
  assert.throws(() => requireFit(26, 25), /too old for Go 1\.26.*dlv@v1\.26`/);
  assert.throws(() => requireFit(21, 26), /too new for Go 1\.21.*dlv@v1\.22`/);
  const old = refusalIn('Version of Delve is too old for Go version go1.27.1 (maximum supported version 1.26');
  assert.match(String(old), /too old for Go 1\.27.*dlv@v1\.27`/);
  assert.match(String(refusalIn('Go version 1.23.4 is too old for this version of Delve')), /too new.*dlv@v1\.23`/);
  assert.equal(refusalIn('could not launch process'), undefined);
});
