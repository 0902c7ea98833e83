import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { attempt, scratch, write } from '../packaging/workshop.ts';
import { SERVER } from '../support.ts';
import { browserDriver, chromium } from './toolchains.ts';

const [browser, driver] = [await chromium(), await browserDriver()];

const SHOP = `import assert from 'node:assert';
function rateOf(kind) {
  const rate = kind === 'std' ? 0 : 5;
  return rate;
}
function tax(amount, label, password) {
  const rate = rateOf('std');
  return (amount * rate) / 100;
}
const due = tax(100, '</td><img src=x onerror=alert(1)>\\u001b[2J\`\`\`', process.env.DB_PASSWORD);
assert.equal(due, 20);
`;

function project() {
  const cwd = scratch();
  write(join(cwd, 'shop.mjs'), SHOP);
  const env = { XDG_CONFIG_HOME: cwd, XDG_CACHE_HOME: scratch(), DB_PASSWORD: 'fakeFAKE77x' };
  const debugmcp = (args, how = {}) => attempt([process.execPath, SERVER, ...args], { cwd, env, ...how });
  return { cwd, debugmcp, kept: join(env.XDG_CACHE_HOME, 'debugmcp/recordings') };
}

test('record explains a command and exits as it did, and query and origin ask about it', async () => {
  const { debugmcp } = project();
  const recorded = await debugmcp(['record', '--', 'node shop.mjs; exit 9']);
  assert.equal(recorded.status, 9, recorded.stderr);
  assert.match(recorded.stdout, /^Failure\n[^]*Where the value came from\n[^]*const rate = kind === 'std' \? 0 : 5;/);
  assert.ok(!recorded.stdout.includes('\u001b') && !recorded.stdout.includes('fakeFAKE77x'), recorded.stdout);

  const { calls } = JSON.parse((await debugmcp(['query', '--function', 'rateOf', '--format', 'json'])).stdout);
  assert.deepEqual([calls.length, calls[0].returnValue], [1, '0']);
  assert.match((await debugmcp(['query', '--at', 'shop.mjs:8'])).stdout, /amount = 100, rate = 0/);
  const origin = await debugmcp(['origin', '--call', calls[0].id, '--variable', 'rate', '--format', 'markdown']);
  assert.match(origin.stdout, /^## Where the value came from\n\n```text\nassigned .*rateOf \(shop\.mjs:3\)/);

  const elsewhere = await debugmcp(['query', '--function', 'rateOf'], { cwd: scratch() });
  assert.deepEqual([elsewhere.status, /no recording of this folder/.test(elsewhere.stderr)], [1, true]);
});

test('the last five recordings are kept, in private, and a failed start takes the place of none', async () => {
  const { debugmcp, kept } = project();
  for (let old = 0; old < 6; old++) write(join(kept, `${old}-old/run.json`), '{}');
  await debugmcp(['record', '--', 'node', 'shop.mjs']);
  const [newest] = readdirSync(kept).filter((name) => !name.endsWith('old'));
  assert.deepEqual([readdirSync(kept).length, statSync(join(kept, newest)).mode & 0o777], [5, 0o700]);
  assert.equal((await debugmcp(['record', 'missing.mjs'])).status, 1);
  assert.match((await debugmcp(['query', '--function', 'tax'])).stdout, /tax\(amount = 100/);
});

test("the page works offline and by keyboard, and the program's text stays text", { skip: browser.skip }, async (t) => {
  const { cwd, debugmcp } = project();
  await debugmcp(['record', '--html', 'page.html', '--', 'node', 'shop.mjs']);
  assert.doesNotMatch(readFileSync(join(cwd, 'page.html'), 'utf8'), /fakeFAKE77x/);
  const launcher = createRequire(join(driver, 'x'))('playwright-core').chromium;
  const instance = await launcher.launch({ executablePath: browser.bin('chromium') });
  t.after(() => instance.close());
  const page = await instance.newPage({ offline: true });
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(join(cwd, 'page.html')).href);
  assert.equal(await page.locator('img').count(), 0);
  assert.match(await page.locator('section:visible').innerText(), /<img src=x onerror=alert\(1\)>/);

  const tabTo = async (text) => {
    for (let presses = 0; presses < 50; presses++) {
      await page.keyboard.press('Tab');
      if ((await page.evaluate('document.activeElement.innerText')).startsWith(text)) return;
    }
    assert.fail(`The keyboard does not reach ${text}`);
  };
  await tabTo('tax(');
  const inner = page.locator('.tree a', { hasText: 'rateOf' });
  assert.equal(await inner.isVisible(), true);
  await page.keyboard.press('Enter');
  await inner.waitFor({ state: 'hidden' });

  await page.reload();
  await tabTo('rateOf shop.mjs:3');
  await page.keyboard.press('Enter');
  assert.match(await page.locator('tr:target').innerText(), /const rate = kind[^]*kind = .std.[^]*rate = 0/);
  assert.equal(await page.locator('section:visible').count(), 1);
  assert.equal(new Set(requests).size, 1);
});
