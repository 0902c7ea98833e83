import { Command, CommanderError } from 'commander';
import { brief } from '../common/text.ts';
import { VERSION } from '../common/version.ts';
import type { Flags } from '../config/overrides.ts';
import type { RecordFlags } from './record/record.ts';
import type { RunFlags } from './run/run.ts';
import { serve } from './serve.ts';
import type { SetupFlags } from './setup/setup.ts';

interface Options extends Flags, RunFlags, RecordFlags, SetupFlags {
  port?: string;
  auth: boolean;
  live?: boolean;
  json?: boolean;
  revoke?: boolean;
}

const repeatable = (value: string, earlier: string[] = []): string[] => [...earlier, value];

// Every option belongs to the program, so that it can stand before or after its command.
const program = new Command('debugmcp')
  .description(`A debugger for coding agents, as an MCP server. Version ${VERSION}`)
  .exitOverride()
  .configureOutput({ outputError: () => {} })
  .configureHelp({ showGlobalOptions: true })
  .option('--config <file>', "Read this config over the user's and the project's")
  .option('--trust-project', 'Trust the current project for this run')
  .option('-l, --log-level <level>', 'error, warn, info or debug; nothing is logged by default')
  .option('--log-file <file>', 'Log there instead of to stderr')
  .option('--tools <set>', '"core" lists only the tools of the one-call workflow')
  .option('--mode <mode>', 'In "assisted" a person drives from their IDE, and the agent looks')
  .version(VERSION, '--version', 'Print the version')
  .helpOption('-h, --help', 'Print this help')
  .optionsGroup('For http:')
  .option('-p, --port <number>', '3001 by default; 0 picks a free one')
  .option('--bind <ip>', '127.0.0.1 by default')
  .option('--allowed-host <name>', 'A Host or Origin to accept beside loopback; may be repeated', repeatable)
  .option('--no-auth', 'Serve every caller, with no token')
  .optionsGroup('For record and run:')
  .option('--test <name>', 'Run one test of the file, or "*" for all')
  .option('--format <format>', 'text, markdown or json; also for query and origin')
  .option('--language <name>', 'When the file does not tell')
  .option('--stdin', 'Read stdin to its end, and give it to the program')
  .optionsGroup('For record:')
  .option('--html <file>', 'Also write a page to look through')
  .option('--include <glob>', 'Record these files or packages too, and more fully; may be repeated', repeatable)
  .option('--exclude <glob>', 'Do not record these; may be repeated', repeatable)
  .option('--timeout <seconds>', 'Then end the run, and explain the hang; 60 by default')
  .optionsGroup('For query and origin:')
  .option('--function <name>', 'Its calls')
  .option('--call <id>', 'Its lines and values')
  .option('--at <file:line>', 'Each hit of that line')
  .option('--variable <name>', 'Its writes, or with origin and --call, where its value came from')
  .option('--rerun', 'With origin and --variable: run the command again, and watch who writes it')
  .option('--contains <text>', 'Only values with this text')
  .option('--start <number>', 'Where the page starts')
  .option('--count <number>', 'How many it has')
  .optionsGroup('For run:')
  .option('--break <file:line>', 'Print the locals there; may be repeated', repeatable)
  .optionsGroup('For doctor:')
  .option('--live', 'Debug a tiny program in each language')
  .option('--json', 'Print JSON; also for plugins list')
  .optionsGroup('For setup:')
  .option('--user', "Write the user's file, not the project's")
  .option('--skill', 'Also install the agent skill')
  .option('--print', 'Show the entry, and write nothing')
  .optionsGroup('For trust:')
  .option('--revoke', 'Take the trust back');

const options = program.opts<Options>();

program
  .command('stdio')
  .description('Serve MCP on stdin and stdout (the default)')
  .action(() => serve(options));
program
  .command('http')
  .description('Serve MCP over Streamable HTTP, at /mcp')
  .action(async () => {
    const { serveOverHttp } = await import('./serve-http.ts');
    await serveOverHttp(options, { port: options.port, noAuth: !options.auth });
  });
const recordCommands = (): Promise<typeof import('./record/record.ts')> => import('./record/record.ts');
program
  .command('record <command> [args...]')
  .description('Run a failing command, given after --, and explain where the wrong value came from')
  .action(async (first: string, rest: string[]) => (await recordCommands()).record(first, rest, options));
program
  .command('query')
  .description('Ask what happened in the last recording, such as --function NAME or --test NAME')
  .action(async () => (await recordCommands()).query(options));
program
  .command('origin [value]')
  .description('Follow a value in the last recording back to where it was made')
  .action(async (value?: string) => (await recordCommands()).origin(value, options));
program
  .command('run <program> [args...]')
  .description('Debug a program, or after -- a command, with no MCP client, and print a post-mortem if it fails')
  .action(async (file: string, args: string[]) => (await import('./run/run.ts')).run(file, args, options));
program
  .command('doctor [language]')
  .description('Show what is ready and what is missing')
  .action(async (language?: string) => (await import('./doctor.ts')).doctor(language, options));
program
  .command('setup [client...]')
  .description('Register with claude, codex, cursor, vscode, opencode or claude-desktop')
  .action(async (names: string[]) => (await import('./setup/setup.ts')).setup(names, options));
program
  .command('trust [folder]')
  .description("Let a project's config and plugins run code")
  .action(async (folder?: string) => (await import('./trust.ts')).trust(folder, options.revoke ?? false));

const plugins = program.command('plugins').description('Manage plugins: list (the default), add or remove');
const pluginCommands = (): Promise<typeof import('./plugins.ts')> => import('./plugins.ts');
const listPlugins = async (): Promise<void> => (await pluginCommands()).list(options, options.json ?? false);
plugins.command('list').description("Show each plugin's version, origin and state").action(listPlugins);
plugins
  .command('add <spec...>')
  .description('Install plugins for this user: zig, @acme/zig@^2, or a .tgz file')
  .action(async (specs: string[]) => (await pluginCommands()).add(specs, options));
plugins
  .command('remove <name...>')
  .description('Uninstall plugins that were added')
  .action(async (names: string[]) => (await pluginCommands()).remove(names, options));

byDefault(program, () => serve(options));
byDefault(plugins, listPlugins);

/** Commander's own default command would take a mistyped command for its argument. */
function byDefault(parent: Command, action: () => Promise<void>): void {
  parent.allowExcessArguments().action(() => {
    if (parent.args.length > 0) parent.error(`"${program.args.join(' ')}" is not a command`);
    return action();
  });
}

export async function runCommand(): Promise<void> {
  await program.parseAsync().catch((error: unknown) => {
    if (!(error instanceof CommanderError)) throw error;
    // Printing the help or the version ends this way too.
    if (error.exitCode === 0) return;
    throw new Error(`${brief(error.message.replace(/^error: |\.$/g, '').replace('\n', ' '))}. See debugmcp --help.`);
  });
}
