import { NAME, CALL_TIMEOUT_SECONDS, SERVER_SCRIPT } from './installation.ts';

interface Pi {
  registerMcpServer(name: string, server: object): void;
}

/** The pi agent loads this from the package, as `pi.extensions` in package.json tells it to. */
export default function registerServer(pi: Pi): void {
  // pi may be a compiled binary, so its own executable is not always a Node.
  pi.registerMcpServer(NAME, {
    command: 'node',
    args: [SERVER_SCRIPT],
    exposure: 'direct',
    timeout: CALL_TIMEOUT_SECONDS,
  });
}
