import * as Type from 'typebox';
import { precompiled } from '../common/schema.ts';

const optionalText = Type.Optional(Type.String());
const optionalFlag = Type.Optional(Type.Boolean());
const optionalWords = Type.Optional(Type.Array(Type.String()));

const Tool = Type.Object({
  name: Type.String({ pattern: '^[a-z][a-z0-9_]{0,63}$' }),
  description: Type.String({ maxLength: 999 }),
  inputSchema: Type.Object({ type: Type.Enum(['object']) }),
  changesProgram: Type.Boolean(),
});

const LiveCheck = Type.Object({
  files: Type.Object({}, { propertyNames: { pattern: '^\\w[\\w.-]*$' }, additionalProperties: Type.String() }),
  line: Type.Integer(),
});

/** Unknown keys pass, since a later 1.x may add some. */
export const ManifestSchema = precompiled(
  Type.Object({
    api: Type.String({ minLength: 1 }),
    language: Type.String({ pattern: '^[a-z][a-z0-9+#_-]*$' }),
    displayName: optionalText,
    aliases: optionalWords,
    extensions: Type.Optional(Type.Array(Type.String({ pattern: '^\\.' }))),
    launchTypes: optionalWords,
    launchKeys: Type.Optional(Type.Object({}, { additionalProperties: Type.String() })),
    expressionRules: Type.Optional(Type.Object({}, { additionalProperties: { type: ['string', 'boolean'] } })),
    liveCheck: Type.Optional(LiveCheck),
    lineComments: optionalWords,
    lineEnds: Type.Optional(Type.Array(Type.String({ minLength: 1 }))),
    rootMarkers: optionalWords,
    testRootMarkers: optionalWords,
    variables: optionalWords,
    interpreters: optionalWords,
    catchesProcesses: optionalFlag,
    records: optionalFlag,
    attachHint: optionalText,
    attach: optionalFlag,
    recognizes: optionalFlag,
    runsTests: optionalFlag,
    suspendsThreads: optionalFlag,
    options: optionalText,
    tools: Type.Optional(Type.Array(Tool)),
  }),
);
