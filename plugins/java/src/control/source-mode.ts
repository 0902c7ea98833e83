import type { Debuggee } from '../debuggee.ts';
import { filters } from '../wire/events.ts';

const GENERATOR = 'com.sun.tools.javac.jvm.Gen';

/** `java Main.java` compiles without `-g`, and takes no option for it. This sets the field that `-g` would have set. */
export async function keepVariableNames({ vm, requests }: Debuggee): Promise<void> {
  await requests.add('classPrepare', {
    filters: [filters.inClasses(GENERATOR)],
    async handle(event) {
      const type = await vm.classes.get(event.type, event.signature);
      const [field, method] = await Promise.all([type.field('varDebugInfo'), type.method('genClass', '(')]);
      if (!field) throw new Error(`${GENERATOR} is not as expected, so local variables will have no names`);
      await requests.add('breakpoint', {
        filters: [filters.at(method.at(0))],
        async handle({ thread }) {
          const [frame] = await vm.thread(thread).frames();
          await vm.heap.write(field, await frame?.self(), { type: 'boolean', value: true });
        },
      });
    },
  });
}
