// Asks for java-shim.sh as launcher-hook.c would, and prints the options that the answer adds, one on a line.
import { realpathSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';

const [pid, java = '', ...args] = process.argv.slice(2);
const variables = Object.entries(process.env).map(([name, value]) => `${name}=${value}`);
const fields = [pid, realpathSync(java), process.cwd(), args.length + 1, java, ...args, ...variables];
const socket = connect(process.env.DEBUGMCP_JAVA_SOCKET ?? '');
const [count, , ...words] = (await text(socket.end(`${fields.join('\0')}\0`))).split('\0');
process.stdout.write(words.slice(0, Math.max(Number(count) - args.length - 1, 0)).join('\n'));
