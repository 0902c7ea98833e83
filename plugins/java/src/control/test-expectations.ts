import type { Debuggee } from '../debuggee.ts';
import type { ClassType } from '../mirrors/class-type.ts';
import type { Frame } from '../mirrors/frame.ts';
import { isInternal, simpleName } from '../mirrors/type-names.ts';

/** These skip a test. */
const ABORTS = /^org\.(opentest4j\.TestAborted|junit\..*AssumptionViolated|testng\.Skip)Exception$/;
const RUNNER_CLASSES = ['org.junit.platform.engine.TestEngine', 'org.junit.runner.Runner', 'org.testng.TestNG'];
const EXTENSION_METHOD = /^handle\w+ExecutionException$/;

/** Whether a test may still pass when an exception of this type leaves it. `frames` start at the test's own. */
export async function isExpected(debuggee: Debuggee, type: ClassType, frames: Frame[]): Promise<boolean> {
  const lineage = (await type.lineage()).map(({ name }) => name);
  if (lineage.some((name) => ABORTS.test(name))) return true;
  if (await isDeclared(debuggee, lineage.map(simpleName), frames)) return true;
  if (await hasExpectingRule(debuggee, frames)) return true;
  return !lineage.includes('java.lang.AssertionError') && hasHandlingExtension(debuggee);
}

export async function runsTests({ vm }: Debuggee): Promise<boolean> {
  return (await vm.classes.loaded((name) => RUNNER_CLASSES.includes(name))).length > 0;
}

/** JUnit 4's `@Test(expected = ...)`, and TestNG's `expectedExceptions`. */
async function isDeclared({ sources }: Debuggee, names: string[], [test, ...outer]: Frame[]): Promise<boolean> {
  const outline = test && (await sources.outlineOf(test.type));
  if (!outline) return outer.some(({ type }) => type.name.endsWith('.ExpectException'));
  return outline.methods
    .filter(({ name }) => name === test.method?.name)
    .flatMap(({ annotations }) => annotations.get('Test')?.match(/[\p{L}\p{N}_$]+(?=\s*\.\s*class\b)/gu) ?? [])
    .some((name) => names.includes(name));
}

/** The rule `ExpectedException` wraps every test of its class, but only some tell it to expect anything. */
async function hasExpectingRule({ vm: { heap } }: Debuggee, frames: Frame[]): Promise<boolean> {
  let object = await frames.find(({ type }) => type.name.endsWith('$ExpectedExceptionStatement'))?.self();
  for (const name of ['this$0', 'matcherBuilder', 'matchers']) object &&= (await heap.fields(object)).object(name);
  return object !== undefined && (await heap.fields(object)).number('size') > 0;
}

/** Jupiter asks such an extension only after the test's frames have gone. */
async function hasHandlingExtension({ vm, sources }: Debuggee): Promise<boolean> {
  const types = await vm.classes.loaded((name) => !isInternal(name));
  const handles = async (type: ClassType): Promise<boolean> =>
    (await sources.isOwn(type)) && (await type.methods()).some(({ name }) => EXTENSION_METHOD.test(name));
  return (await Promise.all(types.map(handles))).includes(true);
}
