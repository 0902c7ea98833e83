import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { kindOf } from '../../common/files.ts';
import { isRecord } from '../../common/json.ts';
import { CALL_TIMEOUT_SECONDS } from './installation.ts';

export interface Place {
  /** The first that exists is edited, or else the first is made. */
  files: string[];
  skills?: string;
}

export interface Client {
  project?: Place;
  user(): Place;
  /** The keys that lead to the servers, in a file with this content. */
  section(content: Record<string, unknown>): string[];
  entry(commandLine: string[]): Record<string, unknown>;
  /** Put in the entry's `env`, unless the user has set them there. */
  env?: Record<string, string>;
  /** The entry's list of the variables to pass on, for a client that passes on few by itself. */
  variablesKey?: string;
  /** Given to a new entry. In an existing one they are the user's. */
  defaults?: Record<string, unknown>;
  nextStep: string;
}

const commandAndArgs: Client['entry'] = ([command, ...args]) => ({ command, args });
const stdio: Client['entry'] = (commandLine) => ({ type: 'stdio', ...commandAndArgs(commandLine) });

export const CLIENTS: Record<string, Client> = {
  claude: {
    project: { files: ['.mcp.json'], skills: '.claude/skills' },
    user: () => ({
      files: [join(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json')],
      skills: join(folderFrom('CLAUDE_CONFIG_DIR', '.claude'), 'skills'),
    }),
    section: () => ['mcpServers'],
    entry: stdio,
    nextStep: 'Start Claude Code again, and approve the server if it asks.',
  },
  codex: {
    project: { files: ['.codex/config.toml'], skills: '.agents/skills' },
    user: () => ({ files: [join(folderFrom('CODEX_HOME', '.codex'), 'config.toml')], skills: home('.agents/skills') }),
    section: () => ['mcp_servers'],
    entry: commandAndArgs,
    variablesKey: 'env_vars',
    defaults: { tool_timeout_sec: CALL_TIMEOUT_SECONDS },
    nextStep: "Start Codex again. It reads a project's file only once you trust the project.",
  },
  cursor: {
    project: { files: ['.cursor/mcp.json'], skills: '.cursor/skills' },
    user: () => ({ files: [home('.cursor/mcp.json')], skills: home('.cursor/skills') }),
    section: () => ['mcpServers'],
    entry: stdio,
    // Cursor starts a server in the home folder.
    env: { MCP_WORKSPACE_ROOT: '${workspaceFolder}' },
    nextStep: 'Start Cursor again, and enable the server if it asks.',
  },
  vscode: {
    project: { files: ['.vscode/mcp.json'], skills: '.github/skills' },
    user: () => ({ files: [join(applicationData(), 'Code/User/mcp.json')], skills: home('.copilot/skills') }),
    section: () => ['servers'],
    entry: stdio,
    nextStep: 'In VS Code, start it from "MCP: List Servers".',
  },
  opencode: {
    project: { files: [...opencodeFiles('.'), ...opencodeFiles('.opencode')], skills: '.opencode/skills' },
    user: () => {
      const folder = join(folderFrom('XDG_CONFIG_HOME', '.config'), 'opencode');
      return { files: opencodeFiles(folder), skills: join(folder, 'skills') };
    },
    // Version 2 has its servers one level down, and also reads the layout of version 1.
    section: ({ mcp }) => (isRecord(mcp) && isServerList(mcp.servers) ? ['mcp', 'servers'] : ['mcp']),
    entry: (command) => ({ type: 'local', command }),
    nextStep: 'Start opencode again.',
  },
  'claude-desktop': {
    user: () => ({ files: desktopFolders().map((folder) => join(folder, 'Claude/claude_desktop_config.json')) }),
    section: () => ['mcpServers'],
    entry: commandAndArgs,
    nextStep: 'Quit Claude Desktop, and start it again.',
  },
};

/** Installed as an MSIX package, it reads its private copy of a file, and the usual one only if it has no copy. */
function desktopFolders(): string[] {
  const packages = process.env.LOCALAPPDATA ? join(process.env.LOCALAPPDATA, 'Packages') : '';
  const own = kindOf(packages) === 'folder' ? readdirSync(packages).filter((name) => name.startsWith('Claude_')) : [];
  return [...own.map((name) => join(packages, name, 'LocalCache/Roaming')), applicationData()];
}

function opencodeFiles(folder: string): string[] {
  return ['opencode.json', 'opencode.jsonc'].map((name) => join(folder, name));
}

/** As against one server whose name is "servers". */
function isServerList(value: unknown): boolean {
  return isRecord(value) && Object.values(value).every(isRecord);
}

function applicationData(): string {
  if (process.platform === 'win32') return folderFrom('APPDATA', 'AppData/Roaming');
  if (process.platform === 'darwin') return home('Library/Application Support');
  return folderFrom('XDG_CONFIG_HOME', '.config');
}

function folderFrom(variable: string, fallback: string): string {
  return process.env[variable] || home(fallback);
}

function home(path: string): string {
  return join(homedir(), path);
}
