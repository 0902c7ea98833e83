import { DebugError, type Events } from 'debugmcp-plugin-api';
import { clip } from '../../common/text.ts';
import type { Redactor } from '../../safety/redaction/redactor.ts';
import type { Session } from '../session.ts';
import type { Frame } from '../stack.ts';
import type { Stop, StopCause } from '../stop.ts';
import { addNextStep, evaluateRaw } from '../variables/evaluate.ts';
import { PREVIEW_LIMIT } from '../variables/references.ts';
import type { Breakpoint, BreakpointSpec, Watch, WatchPlace } from './breakpoint.ts';

/** Adds a watchpoint. One that the engine refuses is not kept. */
export async function watch(
  session: Session,
  spec: BreakpointSpec & { place: WatchPlace },
  frameId: number | undefined,
): Promise<Breakpoint> {
  const { stop, frame } = await session.frame(frameId);
  const target = await findTarget(spec.place, stop, frame);
  const before = session.breakpoints.all;
  const [watchpoint] = session.breakpoints.add([spec]) as [Breakpoint];
  watchpoint.evidence.watch = target;
  try {
    await switchOn(session, watchpoint, frameId);
  } catch (error) {
    if (!before.includes(watchpoint)) session.breakpoints.remove([watchpoint]);
    throw error;
  }
  return watchpoint;
}

/** One whose variable is gone takes the variable that its expression names now. */
export async function switchOn(session: Session, watchpoint: Breakpoint, frameId?: number): Promise<void> {
  const { stop, frame } = await session.frame(frameId);
  const { evidence } = watchpoint;
  const place = watchpoint.spec.place as WatchPlace;
  evidence.watch ??= await findTarget(place, stop, frame);
  evidence.watch.value = await read(place.expression, stop, frame);
  Object.assign(evidence, { reached: false, verified: false });
  watchpoint.enabled = true;
  await session.syncBreakpoints([watchpoint]);
  if (evidence.verified) return;

  const refusal = cannotWatch(place, evidence.message ?? 'the engine refused');
  watchpoint.enabled = false;
  await session.syncBreakpoints([watchpoint]);
  throw refusal;
}

/** The values before and after a hit. */
export function observe(
  { watchPlace, evidence: { watch: target } }: Breakpoint,
  event: Events['stopped'],
  redactor: Redactor,
): Pick<StopCause, 'oldValue' | 'newValue' | 'accessedAt'> {
  const { oldValue = target?.value, newValue } = event;
  if (target) target.value = newValue;
  const show = (value: string | undefined): string | undefined =>
    value && redactor.value({ name: watchPlace?.expression ?? '', value }, PREVIEW_LIMIT);
  return { oldValue: show(oldValue), newValue: show(newValue), accessedAt: event.accessedAt };
}

async function findTarget(place: WatchPlace, { engine }: Stop, frame: Frame): Promise<Watch> {
  engine.require('supportsDataBreakpoints', 'has no watchpoints. Set a breakpoint with a condition instead');
  const { dataId, description, accessTypes } = await engine
    .request(
      'dataBreakpointInfo',
      { name: place.expression, frameId: frame.raw.id },
      { refusal: (words) => ['evaluation_failed', words] },
    )
    .catch(addNextStep);
  if (!dataId) throw cannotWatch(place, description);
  if (accessTypes && !accessTypes.includes(place.access)) {
    throw new DebugError(
      'unsupported',
      `This engine cannot watch for ${place.access}. Use ${accessTypes.join(' or ')}.`,
    );
  }
  return { engine, dataId };
}

async function read(expression: string, { engine }: Stop, frame: Frame): Promise<string | undefined> {
  const bounds = { timeout: 5000, maxLength: PREVIEW_LIMIT };
  const answer = await evaluateRaw(engine, frame, expression, bounds).catch(() => undefined);
  return answer && clip(answer.result, PREVIEW_LIMIT);
}

function cannotWatch({ expression }: WatchPlace, why: string): DebugError {
  const next = 'Watch a smaller variable, remove another watchpoint, or use a breakpoint with a condition.';
  return new DebugError('evaluation_failed', `${expression} cannot be watched: ${why.replace(/\.$/, '')}. ${next}`);
}
