import type { ChildrenQuery, Variable } from 'debugmcp-plugin-api';
import { clip } from '../../common/text.ts';
import type { Redactor } from '../../safety/redaction/redactor.ts';
import type { Handles } from '../handles.ts';

/** A scope or a value that has children. */
export interface Reference {
  parent: ChildrenQuery['parent'];
  /** The identities of the value and of those that it was reached through. */
  ancestors: string[];
}

/** A variable as the agent sees it. */
export interface ShownVariable {
  name: string;
  value: string;
  type?: string;
  truncated?: boolean;
  variablesReference?: number;
}

export const PREVIEW_LIMIT = 256;

export function showVariable(
  variable: Variable,
  redactor: Redactor,
  references: Handles<Reference> | undefined,
  { ancestors = [], limit = PREVIEW_LIMIT }: { ancestors?: string[]; limit?: number } = {},
): ShownVariable {
  const { identity, value, variablesReference } = variable;
  const name = clip(variable.name, PREVIEW_LIMIT);
  const type = variable.type ? clip(variable.type, PREVIEW_LIMIT) : undefined;
  const shown = redactor.value(variable, limit);
  if (redactor.hidesChildren(variable)) return { name, value: shown, type };
  if (identity && ancestors.includes(identity)) return { name, value: '[Circular]', type };
  const reference = { parent: variable, ancestors: identity ? [...ancestors, identity] : ancestors };
  return {
    name,
    value: shown,
    type,
    truncated: variable.truncated || value.length > limit || undefined,
    variablesReference: variablesReference > 0 ? references?.idOf(reference) : undefined,
  };
}
