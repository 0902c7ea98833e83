import type { Schema } from '../../host/src/common/schema.ts';
import { HOST_TOOLS } from '../../host/src/tools/all.ts';
import { stopReport } from '../../host/src/tools/replies/stop-report.ts';
import type { Tool } from '../../host/src/tools/tool.ts';

const REPORT: Record<string, Schema> = stopReport;
/** The stop report's table has their fields. */
const SHARED = new Set([
  REPORT.lastStop,
  REPORT.location,
  REPORT.context,
  REPORT.state,
  REPORT.warning,
  REPORT.truncation,
]);

export function toolReference(): string {
  const rows = Object.entries(REPORT).map(([key, field]) => {
    const facts = [field.description, membersOf(field, true)].filter(Boolean);
    return `| ${labelOf(key, field)} | ${facts.join('. ')} |`;
  });
  const report = ['| Field | Holds |', '| - | - |', ...rows].join('\n');
  return ['### Fields of the stop report', report, ...HOST_TOOLS.map(section)].join('\n\n');
}

function section({ name, description, schema, reply }: Tool): string {
  const rows = Object.entries(schema.properties ?? {})
    .filter(([key]) => key !== 'sessionId')
    .map(([key, value]) => {
      const label = `\`${key}\`${schema.required?.includes(key) ? ' (required)' : ''}`;
      return `| ${label} | ${typeOf(value)} | ${value.description ?? ''} |`;
    });
  const table = rows.length > 0 ? ['| Argument | Type | |', '| - | - | - |', ...rows].join('\n') : '';
  return [`### ${name}`, description, table, `Reply: ${replyOf(reply)}.`].filter(Boolean).join('\n\n');
}

function replyOf({ properties = {} }: Schema): string {
  if (properties.locals !== REPORT.locals) return membersOf({ properties });
  const own = Object.fromEntries(Object.entries(properties).filter(([key, field]) => field !== REPORT[key]));
  return ['[the stop report](#fields-of-the-stop-report)', membersOf({ properties: own })]
    .filter(Boolean)
    .join(', with ');
}

function membersOf(schema: Schema, isInTable = false): string {
  const { properties = {}, enum: values } = schema.items ?? schema;
  if (values) return typeOf(schema);
  const members = Object.entries(properties).map(([key, field]) => {
    const isKnown = !isInTable && SHARED.has(field);
    const facts = isKnown ? [] : [membersOf(field), field.description?.replace(/^\w/, (first) => first.toLowerCase())];
    return facts.some(Boolean) ? `${labelOf(key, field)} (${facts.filter(Boolean).join('; ')})` : labelOf(key, field);
  });
  return members.join(', ');
}

function labelOf(key: string, { type }: Schema): string {
  return `\`${key}${type === 'array' ? '[]' : ''}\``;
}

function typeOf(schema: Schema): string {
  if (schema.enum) return schema.enum.map((value) => `\`${String(value)}\``).join(', ');
  return schema.items ? `${typeOf(schema.items)}[]` : String(schema.type);
}
