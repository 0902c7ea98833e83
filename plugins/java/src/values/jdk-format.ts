import type { Fields } from '../mirrors/fields.ts';
import type { Vm } from '../mirrors/vm.ts';
import type { JavaObject, Value } from '../wire/value.ts';
import type { Span } from './texts.ts';

export interface Subject {
  vm: Vm;
  object: JavaObject;
  fields: Fields;
  /** The preview of a value inside it. */
  show: (value: Value) => Promise<string>;
  /** The preview of a part of an array, after so many characters. */
  span: (span: Span, used?: number) => Promise<string>;
  /** A string without its quotes. */
  text: (string: JavaObject) => Promise<string>;
}

export type Format = (subject: Subject) => string | Promise<string>;

export const inField =
  (name: string): Format =>
  ({ fields, show }) =>
    show(fields.get(name));
export const textIn =
  (name: string): Format =>
  ({ fields, text }) =>
    text(fields.object(name));
