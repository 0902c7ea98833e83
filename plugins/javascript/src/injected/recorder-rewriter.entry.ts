// Loaded when a recorded process first meets the user's code.
export { rewrite } from '../recorder/rewrite/rewrite.ts';
