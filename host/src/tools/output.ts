import { setTimeout } from 'node:timers/promises';
import {
  choice,
  closedObject,
  flag,
  FROM_ONE,
  FROM_ZERO,
  integer,
  list,
  programData,
  required,
  text,
} from '../common/fields.ts';
import { OUTPUT_CATEGORIES } from '../session/output.ts';
import { fit, roomBeside } from './replies/budget.ts';
import { defineSessionTool } from './tool.ts';

/** The longest that an engine may hold a logpoint's line. An agent that has just caused a hit expects to see it. */
const LOG_DELAY_MS = 100;
const LIMIT = 100;

export const getOutput = defineSessionTool({
  name: 'get_output',
  description: "The program's stdout and stderr, and logpoint messages (console).",
  effect: 'reads',
  order: 'in order',
  arguments: {
    since: integer('A nextSince from an earlier reply', FROM_ZERO),
    limit: integer(`Entries (${LIMIT})`, FROM_ONE),
    category: choice(OUTPUT_CATEGORIES),
    clear: flag('Forget the entries returned'),
  },
  reply: {
    sessionId: text(),
    entries: required(
      list(
        closedObject({
          seq: required(integer()),
          category: required(choice(OUTPUT_CATEGORIES)),
          output: required(programData()),
          timestamp: integer(),
        }),
      ),
    ),
    nextSince: integer(),
    hasMore: required(flag()),
    dropped: integer(),
  },
  async run({ id, output, state, breakpoints }, { since = 0, limit = LIMIT, category, clear }) {
    if (state === 'running' && breakpoints.enabled.some(({ spec }) => spec.logMessage)) await setTimeout(LOG_DELAY_MS);
    const matching = output.after(since).filter((entry) => !category || entry.category === category);
    const room = roomBeside({}, limit > LIMIT);
    const entries = fit(output.redacted(fit(matching.slice(0, limit), room)), room);
    const hasMore = entries.length < matching.length;
    if (clear) {
      const returned = new Set(matching.slice(0, entries.length));
      output.discard((entry) => returned.has(entry));
    }
    return {
      sessionId: id,
      entries,
      nextSince: hasMore ? entries.at(-1)?.seq : output.lastSeq,
      hasMore,
      dropped: output.dropped,
    };
  },
});
