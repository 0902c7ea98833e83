// What recorder.entry.ts loads into its own context.
export { install } from '../recorder/install.ts';
