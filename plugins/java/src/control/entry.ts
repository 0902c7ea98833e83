import type { Debuggee } from '../debuggee.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import type { Method } from '../mirrors/method.ts';
import { filters } from '../wire/events.ts';
import { watchClasses } from './class-watch.ts';
import { cancelAll, type Cancel } from './requests.ts';

/** The JVM loads hundreds of these on its way to `main`. */
const CORE_PACKAGES = ['java.', 'jdk.', 'sun.'];

/**
 * Looks out for the program's start: the first call of a method that `isEntry` picks. `found` settles when there is such a method, which
 * a wrong main class never brings about.
 */
export async function watchEntry(
  debuggee: Debuggee,
  stop: boolean,
  isEntry: (method: Method, type: ClassType) => boolean | Promise<boolean>,
): Promise<{ found: Promise<void> }> {
  const cancels: Cancel[] = [];
  let isOver = false;
  let onFound = (): void => {};

  const found = new Promise<void>((resolve) => (onFound = resolve));

  const finish = (): void => {
    isOver = true;
    cancelAll(cancels);
  };
  const hold = (cancel: Cancel): unknown => (isOver ? cancel() : cancels.push(cancel));
  const stopAt = (method: Method): Promise<Cancel> =>
    debuggee.requests.add('breakpoint', {
      suspend: 'all',
      filters: [filters.at(method.at(0))],
      handle() {
        finish();
        return { reason: 'entry', scope: 'all' };
      },
    });

  const watch = watchClasses(debuggee, {
    filters: CORE_PACKAGES.map((prefix) => filters.outsideClasses(`${prefix}*`)),
    isWanted: (name) => !CORE_PACKAGES.some((prefix) => name.startsWith(prefix)),
    async onClass(type) {
      const [own, parent] = await Promise.all([type.methods(), type.superclass()]);
      const picked = await Promise.all(own.map(async (method) => method.hasCode && isEntry(method, type)));
      const entries = own.filter((_, index) => picked[index]);
      // A JavaFX application needs no `main`.
      if (entries.length === 0 && parent?.name !== 'javafx.application.Application') return;
      if (stop) (await Promise.all(entries.map(stopAt))).forEach(hold);
      else finish();
      onFound();
    },
  });
  hold(await watch);
  return { found };
}
