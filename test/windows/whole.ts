// `npm run test:windows -- python` runs one file of checks, and a pattern after it chooses among them.
import { runChecks } from './machine.ts';

const [file, only] = process.argv.slice(2);
const ALL = ['essentials', 'host', 'javascript', 'python', 'java', 'dotnet'];
await runChecks(file ? file.split(',') : ALL, ['node', 'python', 'java', 'dotnet'], only);
