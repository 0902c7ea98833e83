import { join } from 'node:path';
import { DebugError, messageOf } from 'debugmcp-plugin-api';
import { isRecord, readJson } from '../common/json.ts';
import { findViolation, precompiled, type Schema } from '../common/schema.ts';
import { brief } from '../common/text.ts';
import type { PluginChoice } from '../config/config.ts';
import { FIX_THE_FILE } from '../config/parse.ts';
import type { Found } from './discovery.ts';
import { covers } from './names.ts';

const NO_OPTIONS: Schema = precompiled({ type: 'object', properties: {}, additionalProperties: false });

export function optionsSchema({ name, folder, manifest }: Found): Schema {
  if (!manifest?.options) return NO_OPTIONS;
  try {
    const schema = readJson(join(folder, manifest.options));
    if (isRecord(schema) && schema.type === 'object') return schema;
    throw new Error('it must be of type object');
  } catch (error) {
    const cause = `Plugin ${name} has no usable options schema (${brief(messageOf(error), 200)})`;
    throw new DebugError('plugin_error', cause, 'Build or install it again.');
  }
}

/** The options that the config files give a plugin, the later over the earlier. */
export function configuredOptions(found: Found, lists: PluginChoice[][]): Record<string, unknown> {
  const applies = (choice: PluginChoice): boolean => choice === found.choice || covers(choice.package, found.name);
  const merged: Record<string, unknown> = {};
  for (const choice of lists.flat().filter(applies)) {
    if (!choice.options) continue;
    const violation = findViolation(optionsSchema(found), Object.assign(merged, choice.options));
    if (!violation) continue;
    const problem = choice.describe({ path: ['options', ...violation.path], problem: violation.problem });
    throw new DebugError('invalid_config', problem, FIX_THE_FILE);
  }
  return merged;
}
