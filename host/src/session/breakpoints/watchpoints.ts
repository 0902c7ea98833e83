import { DebugError, type Events } from 'debugmcp-plugin-api';
import { clip } from '../../common/text.ts';
import type { Redactor } from '../../safety/redaction/redactor.ts';
import type { Engine } from '../engine.ts';
import type { Frame } from '../stack.ts';
import type { StopCause } from '../stop.ts';
import { badExpression, evaluate } from '../variables/evaluate.ts';
import { PREVIEW_LIMIT } from '../variables/show.ts';
import type { Breakpoint, WatchPlace } from './breakpoint.ts';
import type { BreakpointStore } from './store.ts';

/** One whose variable is gone takes the variable that its expression names in this frame. */
export async function enableWatchpoint(
  store: BreakpointStore,
  watchpoint: Breakpoint,
  engine: Engine,
  frame: Frame,
): Promise<void> {
  const { status } = watchpoint;
  const place = watchpoint.spec.place as WatchPlace;
  const target = status.facts.watch ?? { engine, dataId: await findDataId(place, engine, frame) };
  const bounds = { timeout: 5000, maxLength: PREVIEW_LIMIT };
  const now = await evaluate(engine, frame, place.expression, bounds).catch(() => undefined);
  status.watch({ ...target, value: now && clip(now.value, PREVIEW_LIMIT) });
  await store.setEnabled(watchpoint, true);
  if (status.facts.verified) return;

  const refusal = cannotWatch(place, status.facts.message ?? 'the engine refused');
  await store.setEnabled(watchpoint, false);
  throw refusal;
}

/** The values before and after a hit. */
export function observe(
  { watchPlace, status }: Breakpoint,
  event: Events['stopped'],
  redactor: Redactor,
): Pick<StopCause, 'oldValue' | 'newValue' | 'accessedAt'> {
  const { oldValue = status.facts.watch?.value, newValue } = event;
  status.see(newValue);
  const show = (value: string | undefined): string | undefined =>
    value && redactor.value({ name: watchPlace?.expression ?? '', value }, PREVIEW_LIMIT);
  return { oldValue: show(oldValue), newValue: show(newValue), accessedAt: event.accessedAt };
}

async function findDataId(place: WatchPlace, engine: Engine, frame: Frame): Promise<string> {
  engine.require('supportsDataBreakpoints', 'has no watchpoints', 'Set a breakpoint with a condition instead.');
  const { dataId, description, accessTypes } = await engine.request(
    'dataBreakpointInfo',
    { name: place.expression, frameId: frame.raw.id },
    { refusal: badExpression },
  );
  if (!dataId) throw cannotWatch(place, description);
  if (!accessTypes || accessTypes.includes(place.access)) return dataId;
  throw new DebugError(
    'unsupported',
    `This engine cannot watch for ${place.access}`,
    `Use ${accessTypes.join(' or ')}.`,
  );
}

function cannotWatch({ expression }: WatchPlace, why: string): DebugError {
  const advice = 'Watch a smaller variable, remove another watchpoint, or use a breakpoint with a condition.';
  return new DebugError('evaluation_failed', `${expression} cannot be watched: ${why}`, advice);
}
