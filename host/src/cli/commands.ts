import { parseArgs } from 'node:util';
import { messageOf } from 'debugmcp-plugin-api';
import { VERSION } from '../common/version.ts';
import { serve } from './serve.ts';
import { trust } from './trust.ts';

const HELP = `debugmcp ${VERSION}: a debugger for coding agents, as an MCP server

Usage:
  debugmcp [stdio]               Serve MCP on stdin and stdout
  debugmcp http                  Serve MCP over Streamable HTTP, at /mcp
  debugmcp run PROGRAM [-- ARGS] Debug a program with no MCP client, and print a post-mortem if it crashes
  debugmcp doctor [LANGUAGE]     Show what is ready and what is missing (--live proves it, --json for scripts)
  debugmcp setup CLIENT          Register with claude, codex, cursor, vscode, opencode or claude-desktop
  debugmcp trust [DIR]           Let a project's config and plugins run code (--revoke undoes it)
  debugmcp plugins list          Show each plugin's version, origin and state (--json for scripts)
  debugmcp plugins add SPEC...   Install plugins for this user: zig, @acme/zig@^2, or a .tgz file
  debugmcp plugins remove NAME...

Options:
  --config FILE                  Read this config over the user's and the project's
  --trust-project                Trust the current project for this run
  -l, --log-level LEVEL          error, warn, info or debug; nothing is logged by default
  --log-file FILE                Log there instead of to stderr
  --tools core                   List only the tools of the one-call workflow
  --mode assisted                A person drives from their IDE, and the agent looks
  --version, --help

For http:
  -p, --port N                   3001 by default; 0 picks a free one
  --bind IP                      127.0.0.1 by default
  --allowed-host NAME            A Host or Origin to accept beside loopback; may be repeated
  --no-auth                      Serve every caller, with no token

For setup:
  --user                         Write the user's file, not the project's
  --skill                        Also install the agent skill
  --print                        Show the entry, and write nothing

For run:
  --break FILE:LINE              Print the locals there; may be repeated
  --test NAME                    Run one test of the file, or "*" for all
  --format text|markdown|json
  --language NAME                When the file does not tell
  --stdin                        Read stdin to its end, and give it to the program`;

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      config: { type: 'string' },
      'trust-project': { type: 'boolean' },
      'log-level': { type: 'string', short: 'l' },
      'log-file': { type: 'string' },
      tools: { type: 'string' },
      mode: { type: 'string' },
      port: { type: 'string', short: 'p' },
      bind: { type: 'string' },
      'allowed-host': { type: 'string', multiple: true },
      'no-auth': { type: 'boolean' },
      break: { type: 'string', multiple: true },
      test: { type: 'string' },
      format: { type: 'string' },
      language: { type: 'string' },
      stdin: { type: 'boolean' },
      user: { type: 'boolean' },
      skill: { type: 'boolean' },
      print: { type: 'boolean' },
      revoke: { type: 'boolean', default: false },
      live: { type: 'boolean' },
      json: { type: 'boolean', default: false },
      version: { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return console.log(HELP);
  if (values.version) return console.log(VERSION);

  const flags = {
    config: values.config,
    trustProject: values['trust-project'],
    logLevel: values['log-level'],
    logFile: values['log-file'],
    tools: values.tools,
    mode: values.mode,
    bind: values.bind,
    allowedHosts: values['allowed-host'],
  };
  const [command = 'stdio', ...rest] = positionals;
  if (command === 'stdio' && rest.length === 0) return serve(flags);
  if (command === 'http' && rest.length === 0) {
    const { serveOverHttp } = await import('./serve-http.ts');
    return serveOverHttp(flags, { port: values.port, noAuth: values['no-auth'] });
  }
  if (command === 'run') return (await import('./run/run.ts')).run(rest, flags, values);
  if (command === 'doctor' && rest.length <= 1) return (await import('./doctor.ts')).doctor(rest[0], flags, values);
  if (command === 'setup') return (await import('./setup/setup.ts')).setup(rest, values);
  if (command === 'trust' && rest.length <= 1) return trust(rest[0], values.revoke);
  if (command === 'plugins') return (await import('./plugins.ts')).plugins(rest, flags, values.json);
  throw new Error(`"${positionals.join(' ')}" is not a command. See debugmcp --help.`);
}

try {
  await main();
} catch (error) {
  console.error(`debugmcp: ${messageOf(error)}`);
  process.exitCode = 1;
}
// On some systems a pipe is written later.
await new Promise((resolve) => process.stdout.write('', resolve));
// A plugin may have left a timer running.
process.exit();
