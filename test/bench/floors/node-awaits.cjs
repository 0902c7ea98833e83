// What V8's debugger costs an `await`, with nothing of debugmcp's: node test/bench/floors/node-awaits.cjs
// A stop at a throw needs the debugger on, so the second row is the floor.
const { execFileSync } = require('node:child_process');
const { Session } = require('node:inspector');

const COUNT = 500_000;
const SETUPS = {
  plain: [],
  'debugger on': [['Debugger.enable']],
  'with async stacks': [['Debugger.enable'], ['Debugger.setAsyncCallStackDepth', { maxDepth: 16 }]],
};

async function one(i) {
  return i;
}

async function measure(name) {
  const session = new Session();
  session.connect();
  // Node's own async hooks would add to V8's cost.
  process.binding('inspector').registerAsyncHook(
    () => {},
    () => {},
  );
  for (const request of SETUPS[name]) session.post(...request);
  const start = process.cpuUsage();
  for (let i = 0; i < COUNT; i++) await one(i);
  const { user, system } = process.cpuUsage(start);
  console.log(`${name}: ${Math.round((1000 * (user + system)) / COUNT)} ns`);
}

if (process.argv[2]) void measure(process.argv[2]);
else {
  for (const name of Object.keys(SETUPS)) {
    execFileSync(process.execPath, ['--no-deprecation', __filename, name], { stdio: 'inherit' });
  }
}
