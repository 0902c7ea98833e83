// Runs in the go tool's place, and asks the host how to call it. Without an answer it calls it as it was asked to.
import { spawn } from 'node:child_process';
import { connect } from 'node:net';
import { constants } from 'node:os';
import { json } from 'node:stream/consumers';

const [address, ...given] = process.argv.slice(2);
const socket = connect(address);
socket.write(
  `${JSON.stringify({ pid: process.pid, path: given[0], argv: given, cwd: process.cwd(), env: process.env })}\n`,
);
const { argv = given, env } = await json(socket).catch(() => ({}));
const go = spawn(given[0], argv.slice(1), { stdio: 'inherit', env: { ...process.env, ...env } });
for (const signal of ['SIGINT', 'SIGTERM', 'SIGQUIT', 'SIGHUP']) process.on(signal, () => go.kill(signal));
go.on('exit', (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
