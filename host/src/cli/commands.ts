import { messageOf } from 'debugmcp-plugin-api';
import { serve } from './serve.ts';

try {
  // Most clients give no arguments, and need not wait for their parser to load.
  await (process.argv.length > 2 ? (await import('./program.ts')).runCommand() : serve({}));
} catch (error) {
  console.error(`debugmcp: ${messageOf(error)}`);
  process.exitCode = 1;
}
// On some systems a pipe is written later.
await new Promise((resolve) => process.stdout.write('', resolve));
// A plugin may have left a timer running.
process.exit();
