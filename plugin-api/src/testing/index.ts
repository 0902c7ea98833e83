export { conformance, faults } from './conformance.ts';
export { differential, type Differential } from './differential.ts';
export { FEATURES, type Declaration, type Expected, type Feature, type Names, type Setting } from './declaration.ts';
export { TestHost, type HostOptions, type Reply } from './host.ts';
export { assertGone, descendantsOf, isAlive, freePort, Target, type Command } from './processes.ts';
export { Sample, type Place } from './sample.ts';
