import { basename } from 'node:path';
import { DebugError, type Manifest } from 'debugmcp-plugin-api';
import { brief, nearest } from '../common/text.ts';
import { describeWaiting, type Config } from '../config/config.ts';
import { discover, type Found } from './discovery.ts';
import { fullName } from './names.ts';
import { configuredOptions } from './options.ts';

export type Usable = Found & { manifest: Manifest };

/** A usable plugin, with what the config says of it. */
export interface Language extends Usable {
  options: Record<string, unknown>;
  hookTimeout: number;
}

/** The plugins of one reading of the config: which serves which language, and why the others do not. */
export class Catalog {
  readonly config: Config;
  readonly usable: Usable[] = [];
  readonly refused: Found[] = [];

  constructor(config: Config, hostTools: readonly string[]) {
    this.config = config;
    for (const found of discover(config)) {
      const { manifest } = found;
      const refusal = found.refusal ?? (manifest && this.#refusal(manifest, hostTools));
      if (manifest && !refusal) this.usable.push({ ...found, manifest });
      else this.refused.push({ ...found, refusal });
    }
  }

  /** What the project would add if it were trusted, and how to trust it. */
  get waitingForTrust(): string | undefined {
    const plugins = this.refused.filter(({ waitsForTrust }) => waitsForTrust).map(({ name }) => `plugin ${name}`);
    const waiting = [...this.config.waitingForTrust, ...plugins];
    return waiting.length > 0 ? describeWaiting(this.config.project, waiting) : undefined;
  }

  byName(language: string): Language {
    const wanted = language.toLowerCase();
    const exact = ({ manifest, name }: Found): boolean =>
      manifest ? manifest.language === wanted : fullName(name) === fullName(wanted);
    const alias = ({ manifest }: Found): boolean => manifest?.aliases?.includes(wanted) ?? false;
    const found = this.usable.find(exact) ?? this.usable.find(alias);
    if (found) return this.configure(found);
    const guess = nearest(wanted, this.#languages());
    const unknown = `No plugin serves the language "${brief(language)}".${guess ? ` The nearest is "${guess}".` : ''}`;
    throw this.#unavailable(unknown, (each) => exact(each) || alias(each));
  }

  byFile(file: string): Language {
    const found = this.usable.find((each) => claimsFile(each, file));
    if (found) return this.configure(found);
    const unknown = `No plugin recognises ${brief(basename(file))} by its name or content, so give \`language\`.`;
    throw this.#unavailable(unknown, (each) => claimsFile(each, file));
  }

  configure(plugin: Usable): Language {
    const { pluginLists, hookTimeout } = this.config;
    return { ...plugin, options: configuredOptions(plugin, pluginLists), hookTimeout };
  }

  #languages(): string[] {
    return this.usable.map(({ manifest }) => manifest.language);
  }

  #unavailable(unknown: string, wouldServe: (found: Found) => boolean): DebugError {
    const refused = this.refused.find(wouldServe);
    const cause = refused ? `Plugin ${refused.name} is not in use: ${refused.refusal}.` : unknown;
    const known = `Available languages: ${this.#languages().join(', ') || 'none; see list_supported_languages'}.`;
    const waiting = refused ? undefined : this.waitingForTrust;
    // What such a one would serve is not known, so it may be the cause.
    const unread = refused ? undefined : this.refused.find(({ manifest }) => !manifest);
    const causes = [cause, unread && `Plugin ${unread.name} is not in use: ${unread.refusal}.`];
    const sentences = (parts: (string | undefined)[]): string => parts.filter(Boolean).join(' ');
    return new DebugError('unknown_language', sentences(causes), sentences([known, waiting]));
  }

  #refusal({ language, tools = [] }: Manifest, hostTools: readonly string[]): string | undefined {
    if (this.config.disableLanguages.some((disabled) => disabled.toLowerCase() === language)) {
      return `${language} is turned off by \`disableLanguages\` or DEBUG_MCP_DISABLE_LANGUAGES`;
    }
    const earlier = this.usable.find(({ manifest }) => manifest.language === language);
    if (earlier) return `${earlier.name} comes first and serves ${language}. List this one before it in \`plugins\``;
    const taken = [
      ...hostTools,
      ...this.usable.flatMap(({ manifest }) => manifest.tools ?? []).map(({ name }) => name),
    ];
    const clash = tools.find(({ name }) => taken.includes(name));
    return clash && `its tool ${clash.name} has a name that is taken. Its author must rename it`;
  }
}

export function claimsFile({ manifest }: Found, file: string): boolean {
  return manifest?.extensions?.some((ending) => file.toLowerCase().endsWith(ending.toLowerCase())) ?? false;
}
