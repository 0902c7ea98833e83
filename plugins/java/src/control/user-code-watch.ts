import type { Debuggee } from '../debuggee.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import { filters, type Filter } from '../wire/events.ts';
import { cancelAll } from './requests.ts';

const JDK_PACKAGES = ['java.', 'javax.', 'jdk.', 'sun.', 'com.sun.'];
/** No pattern means the unnamed package, but leaving these out comes near. */
const COMMON_PACKAGES = [...JDK_PACKAGES, 'com.', 'org.', 'net.', 'io.'];

/** Calls `onClass` for the first class of the user's, before any of its code runs. The JVM passes over other packages. */
export async function watchUserCode(
  { vm, requests, sources }: Debuggee,
  packages: string[],
  onClass: (type: ClassType) => void,
): Promise<void> {
  let isFound = false;
  const cancels = await Promise.all(
    filtersFor(packages).map((each) =>
      requests.add('classPrepare', {
        filters: each,
        async handle(event) {
          const type = await vm.classes.get(event.type, event.signature);
          if (!(await sources.isOwn(type)) || isFound) return;
          isFound = true;
          cancelAll(cancels);
          onClass(type);
        },
      }),
    ),
  );
}

function filtersFor(packages: string[]): Filter[][] {
  const outside = (prefixes: string[]): Filter[] => prefixes.map((prefix) => filters.outsideClasses(`${prefix}*`));
  if (packages.length === 0) return [outside(JDK_PACKAGES)];
  return packages
    .filter((name) => !packages.some((outer) => name.startsWith(`${outer}.`)))
    .map((name) => (name ? [filters.inClasses(`${name}.*`)] : outside(COMMON_PACKAGES)));
}
