import type { Debuggee } from '../debuggee.ts';
import { remember } from '../lazy.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import type { Filter } from '../wire/events.ts';
import { onJdwpError } from '../wire/protocol.ts';
import type { Cancel } from './requests.ts';

export interface ClassWatch {
  /** Lets the JVM load other classes without a word to us. It may let through more than `isWanted`. */
  filters: Filter[];
  isWanted(name: string): boolean;
  /** A class that is just loading runs no code until this has settled. */
  onClass(type: ClassType): Promise<void>;
}

/** Visits each wanted class once: those that are loaded, before this settles, and the others as they load. */
export async function watchClasses({ vm, requests }: Debuggee, watch: ClassWatch): Promise<Cancel> {
  const visits = new Map<ClassType, Promise<void>>();
  // A class can be unloaded at any moment.
  const visit = (type: ClassType): Promise<void> =>
    remember(visits, type, () => watch.onClass(type).catch(onJdwpError(undefined)));
  // The JVM answers in order, so no class falls between these two.
  const [cancel, loaded] = await Promise.all([
    requests.add('classPrepare', {
      filters: watch.filters,
      async handle(event) {
        const type = await vm.classes.get(event.type, event.signature);
        if (watch.isWanted(type.name)) await visit(type);
      },
    }),
    vm.classes.loaded((name) => watch.isWanted(name)),
  ]);
  await Promise.all(loaded.map(visit));
  return cancel;
}
