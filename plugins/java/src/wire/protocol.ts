/** The commands that we send, as command set and command. */
export const COMMANDS = {
  'Vm.Version': [1, 1],
  'Vm.ClassesBySignature': [1, 2],
  'Vm.AllClasses': [1, 3],
  'Vm.AllThreads': [1, 4],
  'Vm.Dispose': [1, 6],
  'Vm.IdSizes': [1, 7],
  'Vm.Suspend': [1, 8],
  'Vm.Resume': [1, 9],
  'Vm.Exit': [1, 10],
  'Vm.CreateString': [1, 11],
  'Vm.ClassPaths': [1, 13],
  'Vm.RedefineClasses': [1, 18],
  'Type.Signature': [2, 1],
  'Type.ClassLoader': [2, 2],
  'Type.Modifiers': [2, 3],
  'Type.GetValues': [2, 6],
  'Type.SourceFile': [2, 7],
  'Type.Status': [2, 9],
  'Type.Interfaces': [2, 10],
  'Type.ClassObject': [2, 11],
  'Type.SignatureWithGeneric': [2, 13],
  'Type.FieldsWithGeneric': [2, 14],
  'Type.MethodsWithGeneric': [2, 15],
  'Type.ClassFileVersion': [2, 17],
  'Type.ConstantPool': [2, 18],
  'Class.Superclass': [3, 1],
  'Class.SetValues': [3, 2],
  'Class.InvokeMethod': [3, 3],
  'Class.NewInstance': [3, 4],
  'ArrayType.NewInstance': [4, 1],
  'Interface.InvokeMethod': [5, 1],
  'Method.LineTable': [6, 1],
  'Method.Bytecodes': [6, 3],
  'Method.VariableTableWithGeneric': [6, 5],
  'Object.Type': [9, 1],
  'Object.GetValues': [9, 2],
  'Object.SetValues': [9, 3],
  'Object.InvokeMethod': [9, 6],
  'Object.DisableCollection': [9, 7],
  'Object.EnableCollection': [9, 8],
  'String.Value': [10, 1],
  'Thread.Name': [11, 1],
  'Thread.Suspend': [11, 2],
  'Thread.Resume': [11, 3],
  'Thread.Status': [11, 4],
  'Thread.Frames': [11, 6],
  'Thread.FrameCount': [11, 7],
  'Thread.OwnedMonitors': [11, 8],
  'Thread.ContendedMonitor': [11, 9],
  'Thread.Stop': [11, 10],
  'Array.Length': [13, 1],
  'Array.GetValues': [13, 2],
  'Array.SetValues': [13, 3],
  'Request.Set': [15, 1],
  'Request.Clear': [15, 2],
  'Frame.GetValues': [16, 1],
  'Frame.SetValues': [16, 2],
  'Frame.This': [16, 3],
  'Frame.Pop': [16, 4],
  'ClassObject.ReflectedType': [17, 1],
} as const;

export type Command = keyof typeof COMMANDS;

export const EVENT_KINDS = {
  step: 1,
  breakpoint: 2,
  exception: 4,
  classPrepare: 8,
  fieldAccess: 20,
  fieldModification: 21,
  methodEntry: 40,
  methodExit: 42,
  vmStart: 90,
  vmDeath: 99,
} as const;

export type EventKind = keyof typeof EVENT_KINDS;

/** In the order of their numbers on the wire. */
export const SUSPEND_POLICIES = ['none', 'thread', 'all'] as const;
export type SuspendPolicy = (typeof SUSPEND_POLICIES)[number];

export const TYPE_TAGS = { class: 1, interface: 2, array: 3 } as const;

/** The error codes that we expect to meet, with their meanings. */
const ERRORS = {
  invalidThread: [10, 'the thread has ended'],
  threadRunning: [13, 'that thread is running, as only the thread at the breakpoint was stopped'],
  invalidObject: [20, 'the object has been garbage collected'],
  invalidClass: [21, 'the class has been unloaded'],
  invalidMethod: [23, 'the method has been replaced'],
  invalidFrame: [30, 'the frame is gone'],
  opaqueFrame: [32, 'the JVM does not allow that in this frame'],
  typeMismatch: [34, 'the value has the wrong type'],
  invalidSlot: [35, 'the variable has no value here'],
  classFormat: [60, 'the class file is malformed'],
  verification: [62, 'the class fails verification'],
  addedMethod: [63, 'it adds a method or a lambda'],
  changedFields: [64, 'it changes the fields'],
  changedHierarchy: [66, 'it changes the superclass or the interfaces'],
  removedMethod: [67, 'it removes a method or a lambda'],
  classVersion: [68, 'it was compiled for a newer Java'],
  changedClassModifiers: [70, "it changes the class's modifiers"],
  changedMethodModifiers: [71, "it changes a method's modifiers"],
  changedAttributes: [72, 'it changes the nested classes, record components or permitted subclasses'],
  notImplemented: [99, 'this JVM cannot do that'],
  absentInformation: [101, 'the class was compiled without debug information'],
  outOfMemory: [110, 'the JVM is out of memory'],
  vmDead: [112, 'the JVM is ending'],
  alreadyInvoking: [502, 'an earlier call is still running in this thread'],
  nativeMethod: [511, 'the method is native'],
} as const;

export type ErrorName = keyof typeof ERRORS;

/** The JVM answered, and said no. */
export class JdwpError extends Error {
  readonly reason: ErrorName | undefined;

  constructor(command: Command, code: number) {
    const known = Object.entries(ERRORS).find(([, [number]]) => number === code);
    super(known?.[1][1] ?? `the JVM answered ${command} with JDWP error ${code}`);
    this.reason = known?.[0] as ErrorName | undefined;
  }
}

/** For `catch`: stands in `fallback` for any refusal. A lost connection still fails. */
export function onJdwpError<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof JdwpError) return fallback;
    throw error;
  };
}
