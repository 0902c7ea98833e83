// The short part. `npm run test:windows` runs the whole.
import { runChecks } from './machine.ts';

await runChecks(['essentials'], ['node', 'python']);
