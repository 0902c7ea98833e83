import { _, type AnySchema, type Options, type ValidateFunction } from 'ajv';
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

export function compile(schema: AnySchema): ValidateFunction {
  // The drafts that Ajv keeps apart differ in how they write a tuple.
  return createAjv({}, JSON.stringify(schema).includes('"prefixItems"') ? Ajv2020 : Ajv2019).compile(schema);
}
