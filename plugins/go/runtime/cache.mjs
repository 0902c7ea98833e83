// A GOCACHEPROG for debug builds. It reads from the user's build cache, and writes only to a folder of its own.
import { readFileSync, renameSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const [own, users] = process.argv.slice(2);
const hex = (base64) => Buffer.from(base64, 'base64').toString('hex');
const answer = (response) => process.stdout.write(`${JSON.stringify(response)}\n`);

/** An entry has Go's own form: `v1 ACTION OUTPUT SIZE TIME`. */
function find(pathOf, action) {
  try {
    const [version, , output, size] = readFileSync(pathOf(`${action}-a`), 'utf8').split(/ +/);
    const DiskPath = pathOf(`${output}-d`);
    const status = statSync(DiskPath);
    if (version !== 'v1' || !status.isFile() || status.size !== Number(size)) return undefined;
    // The plugin removes what has not been used for a while.
    if (pathOf === inOwn) for (const path of [DiskPath, inOwn(`${action}-a`)]) utimesSync(path, new Date(), new Date());
    return { OutputID: Buffer.from(output, 'hex').toString('base64'), Size: status.size, DiskPath };
  } catch {
    return undefined;
  }
}

const inOwn = (name) => join(own, name);
const inUsers = (name) => join(users, name.slice(0, 2), name);

function write(name, content) {
  const draft = inOwn(`${name}.${process.pid}`);
  writeFileSync(draft, content);
  renameSync(draft, inOwn(name));
  return inOwn(name);
}

function put({ ID, ActionID, OutputID }, body) {
  try {
    const DiskPath = write(`${hex(OutputID)}-d`, body);
    write(`${hex(ActionID)}-a`, `v1 ${hex(ActionID)} ${hex(OutputID)} ${body.length} 0\n`);
    answer({ ID, DiskPath });
  } catch (error) {
    answer({ ID, Err: error.message });
  }
}

answer({ ID: 0, KnownCommands: ['get', 'put', 'close'] });
let awaitingBody;
createInterface({ input: process.stdin }).on('line', (line) => {
  if (!line) return;
  const message = JSON.parse(line);
  const { ID, Command, ActionID, BodySize } = message;
  if (typeof message === 'string') put(awaitingBody, Buffer.from(message, 'base64'));
  else if (Command === 'put' && BodySize > 0) awaitingBody = message;
  else if (Command === 'put') put(message, Buffer.alloc(0));
  else if (Command === 'close') answer({ ID });
  else answer({ ID, ...(find(inUsers, hex(ActionID)) ?? find(inOwn, hex(ActionID)) ?? { Miss: true }) });
});
