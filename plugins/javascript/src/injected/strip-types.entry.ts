// The server loads this one. It is built here to share Sucrase with the scripts that compile a program.
import { transform } from 'sucrase';

export function stripTypes(code: string): string {
  return transform(code, { transforms: ['typescript'], disableESTransforms: true }).code;
}
