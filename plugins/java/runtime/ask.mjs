// Asks for java-shim.sh as launcher-hook.c would, and prints the option that the answer puts first, if it adds one.
import { realpathSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';

const [pid, java = '', ...args] = process.argv.slice(2);
const variables = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
const fields = [pid, realpathSync(java), process.cwd(), args.length + 1, java, ...args, ...variables];
const socket = connect(process.env.DEBUGMCP_JAVA_SOCKET ?? '');
const [count, , first = ''] = (await text(socket.end(`${fields.join('\0')}\0`))).split('\0');
if (Number(count) > args.length + 1) process.stdout.write(first);
