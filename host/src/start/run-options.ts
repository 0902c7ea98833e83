import { distance } from 'fastest-levenshtein';
import { checkArguments } from '../common/arguments.ts';
import { closedObject, type Fields, type ValuesOf } from '../common/fields.ts';
import { precompiled, type Schema } from '../common/schema.ts';
import { brief } from '../common/text.ts';
import type { Config } from '../config/config.ts';
import type { Language } from '../plugins/catalog.ts';
import { optionsSchema } from '../plugins/options.ts';
import type { Code } from '../safety/approval/approvals.ts';
import { translatePaths } from './client-paths.ts';
import { RUNS_ANYTHING } from './code.ts';

export interface RunOptions<Common> {
  /** What the bags hold for the host. */
  common: Common;
  /** Each with what they hold for its plugin. */
  languages: Language[];
  warnings: string[];
  /** Those of the plugin's that run commands. */
  code: Code[];
}

/**
 * Sorts the keys of free-form arguments such as `adapterLaunchConfig` between the host and the plugin. A key for
 * neither gets a warning, not an error: configs written for an editor carry many.
 */
export function runOptionsReader<Common extends Fields>(
  commonProperties: Common,
): (
  languages: Language[],
  bags: Record<string, Record<string, unknown> | undefined>,
  config: Config,
) => RunOptions<ValuesOf<Common>> {
  const commonSchema = precompiled(closedObject(commonProperties)) as Schema;
  const commonKeys = Object.keys(commonProperties);
  return (configured, bags, config) => {
    const read: RunOptions<object> = { common: {}, languages: configured, warnings: [], code: [] };
    for (const [bag, given] of Object.entries(bags)) {
      if (!given) continue;
      const known = new Set(commonKeys);
      const pick = (keys: string[]): object =>
        Object.fromEntries(Object.entries(given).filter(([key]) => keys.includes(key)));
      Object.assign(
        read.common,
        translatePaths(commonSchema, checkArguments(commonSchema, pick(commonKeys), [bag]), config, 'server'),
      );
      read.languages = read.languages.map((language) => {
        const schema = optionsSchema(language);
        const keys = Object.keys(schema.properties ?? {});
        const own = translatePaths(schema, pick(keys), config, 'server');
        for (const key of keys) known.add(key);
        if (Object.keys(own).length === 0) return language;
        const options = checkArguments(schema, { ...language.options, ...own }, [bag]);
        for (const key of Object.keys(own).filter((each) => schema.properties?.[each]?.runsCode)) {
          read.code.push({ use: `option ${key}`, text: JSON.stringify(options[key]), atLeast: RUNS_ANYTHING });
        }
        return { ...language, options };
      });
      const unknown = Object.keys(given).filter((each) => !known.has(each));
      read.warnings.push(...ignored(bag, unknown, [...known]));
    }
    return read as RunOptions<ValuesOf<Common>>;
  };
}

function ignored(bag: string, keys: string[], known: string[]): string[] {
  const warnings: string[] = [];
  const others: string[] = [];
  for (const key of keys) {
    const meant = known.find((each) => isSlipFor(key.toLowerCase(), each.toLowerCase()));
    if (meant) warnings.push(`\`${bag}.${brief(key)}\` is not known and was ignored; the nearest is \`${meant}\`.`);
    else others.push(brief(key));
  }
  const verb = others.length > 1 ? 'are not known and were' : 'is not known and was';
  return others.length > 0 ? [...warnings, `\`${bag}.${others.join('`, `')}\` ${verb} ignored.`] : warnings;
}

/** One wrong letter, or two that changed places. A key that is merely alike means something else. */
function isSlipFor(key: string, known: string): boolean {
  if (Math.abs(key.length - known.length) > 1) return false;
  const letters = (word: string): string => word.split('').toSorted().join('');
  return distance(key, known) <= (letters(key) === letters(known) ? 2 : 1);
}
