import { checkArguments } from '../common/arguments.ts';
import { closedObject, type Fields, type ValuesOf } from '../common/fields.ts';
import { precompiled, type Schema } from '../common/schema.ts';
import { brief, nearest } from '../common/text.ts';
import type { Config } from '../config/config.ts';
import type { Language } from '../plugins/catalog.ts';
import { optionsSchema } from '../plugins/options.ts';
import type { Code } from '../safety/approval/approvals.ts';
import { translatePaths } from './client-paths.ts';
import { RUNS_ANYTHING } from './code.ts';

export interface RunOptions<Common> {
  /** What the bags hold for the host. */
  common: Common;
  /** With what they hold for the plugin. */
  language: Language;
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
  language: Language,
  bags: Record<string, Record<string, unknown> | undefined>,
  config: Config,
) => RunOptions<ValuesOf<Common>> {
  const commonSchema = precompiled(closedObject(commonProperties)) as Schema;
  return (language, bags, config) => {
    const pluginSchema = optionsSchema(language);
    const commonKeys = Object.keys(commonProperties);
    const pluginKeys = Object.keys(pluginSchema.properties ?? {});
    const common = {};
    let { options } = language;
    const warnings: string[] = [];
    const code: Code[] = [];
    for (const [bag, given = {}] of Object.entries(bags)) {
      const pick = (keys: string[]): object =>
        Object.fromEntries(Object.entries(given).filter(([key]) => keys.includes(key)));
      Object.assign(
        common,
        translatePaths(commonSchema, checkArguments(commonSchema, pick(commonKeys), [bag]), config, 'server'),
      );
      const own = translatePaths(pluginSchema, pick(pluginKeys), config, 'server');
      if (Object.keys(own).length > 0) options = checkArguments(pluginSchema, { ...options, ...own }, [bag]);
      for (const key of Object.keys(own).filter((each) => pluginSchema.properties?.[each]?.runsCode)) {
        if (options[key] !== undefined)
          code.push({ use: `option ${key}`, text: JSON.stringify(options[key]), atLeast: RUNS_ANYTHING });
      }
      const known = [...pluginKeys, ...commonKeys];
      for (const key of Object.keys(given).filter((each) => !known.includes(each))) {
        warnings.push(
          `\`${bag}.${brief(key)}\` is not known and was ignored; the nearest is \`${nearest(key, known)}\`.`,
        );
      }
    }
    return { common: common as ValuesOf<Common>, language: { ...language, options }, warnings, code };
  };
}
