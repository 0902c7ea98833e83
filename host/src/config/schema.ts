import * as Type from 'typebox';
import { LOG_LEVELS } from '../common/log.ts';
import { precompiled } from '../common/schema.ts';
import { LEVELS } from './policy.ts';

export interface PluginEntry {
  package: string;
  version?: string;
  options?: Record<string, unknown>;
}

const PluginEntry = Type.Unsafe<string | PluginEntry>({
  type: ['string', 'object'],
  minLength: 1,
  required: ['package'],
  additionalProperties: false,
  properties: { package: { type: 'string', minLength: 1 }, version: { type: 'string' }, options: { type: 'object' } },
});

const milliseconds = Type.Integer({ minimum: 0, maximum: 2 ** 31 - 1 });

export const ConfigFile = precompiled(
  Type.Object(
    {
      $schema: Type.Optional(Type.String()),
      plugins: Type.Optional(Type.Array(PluginEntry)),
      allowedPlugins: Type.Optional(Type.Array(Type.String({ minLength: 1 }))),
      disableLanguages: Type.Optional(Type.Array(Type.String())),
      hookTimeout: Type.Optional(Type.Integer({ minimum: 1, maximum: 600_000 })),
      workspaceRoot: Type.Optional(Type.String()),
      clientRoot: Type.Optional(Type.String({ minLength: 1 })),
      logLevel: Type.Optional(Type.Enum(LOG_LEVELS)),
      logFile: Type.Optional(Type.String()),
      tools: Type.Optional(Type.Enum(['all', 'core'])),
      mode: Type.Optional(Type.Enum(LEVELS.mode)),
      hideStepTools: Type.Optional(Type.Boolean()),
      redact: Type.Optional(Type.Boolean()),
      variableAccess: Type.Optional(Type.Enum(LEVELS.variableAccess)),
      expressionValidation: Type.Optional(Type.Enum(LEVELS.expressionValidation)),
      attachHosts: Type.Optional(Type.Array(Type.String())),
      httpBind: Type.Optional(Type.String()),
      httpAllowedHosts: Type.Optional(Type.Array(Type.String())),
      httpToken: Type.Optional(Type.String({ minLength: 1 })),
      httpStreamLostSessionMs: Type.Optional(milliseconds),
      httpStaleSessionMs: Type.Optional(milliseconds),
    },
    { additionalProperties: false },
  ),
);

export type ConfigFile = Type.Static<typeof ConfigFile>;
