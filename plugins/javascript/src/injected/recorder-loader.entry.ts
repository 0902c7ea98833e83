// For `module.register`, which loads it in a thread of its own.
export { initialize, load } from '../recorder/hooks/loader-thread.ts';
