import { _, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';

/** A plugin's schema may name any draft, and have keywords of its own. */
const LENIENT: Options = { strict: false, meta: false, validateSchema: false, logger: false };

export function createAjv(options: Options = {}, Draft: typeof Ajv2019 | typeof Ajv2020 = Ajv2019): Ajv2019 {
  const ajv = new Draft({ ...LENIENT, ...options });
  formats.default(ajv, { keywords: false });
  return ajv.removeKeyword('id').addKeyword({
    keyword: 'callable',
    code: (context) => context.fail(_`typeof ${context.data} != "function"`),
    error: { message: 'must be of type function' },
  });
}

/** Older drafts and OpenAPI write these as flags, which Ajv refuses. */
const FLAGS = new Set(['required', 'exclusiveMinimum', 'exclusiveMaximum', 'nullable', '$async']);

export function compile(schema: object): ValidateFunction {
  const text = JSON.stringify(schema, (key, value: unknown) =>
    FLAGS.has(key) && typeof value === 'boolean' ? undefined : value,
  );
  // The drafts that Ajv keeps apart differ in how they write a tuple.
  return createAjv({}, text.includes('"prefixItems"') ? Ajv2020 : Ajv2019).compile(JSON.parse(text) as object);
}
