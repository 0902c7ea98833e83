import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { KnownSecrets } from '../../host/src/safety/redaction/known.ts';
import { Redactor } from '../../host/src/safety/redaction/redactor.ts';

const redactText = (text) => new Redactor().text(text);

const shown = (name, value, redactor = new Redactor()) => redactor.value({ name, value }, 256);

function knowing(password) {
  const redactor = new Redactor();
  redactor.learnLaunch({ env: { DB_PASSWORD: password }, args: [] });
  return redactor;
}

fc.configureGlobal({ seed: 1, numRuns: 300 });
const BODY = 'Qz7Kp2Wx9Lm4Rt6Yb3Nc8Vd5Hf1Gj0SaEuXo';
const SECRETS = [
  ...['ghp_', 'github_pat_', 'glpat-', 'xoxb-', 'sk_live_', 'sk-ant-', 'AIza', 'npm_', 'hf_', 'Bearer '].map(
    (start) => start + BODY,
  ),
  `eyJhbGciOiJIUzI1NiJ9.${BODY}.${BODY}`,
  `-----BEGIN RSA ${'PRIVATE'} KEY-----\n${BODY}\n${BODY}\n-----END RSA PRIVATE KEY-----`,
  `amqp://guest:${BODY}@queue/`,
  `Server=db;Password=${BODY};`,
  `{'db_password': '${BODY}'}`,
  `{"auth":"{\\"clientSecret\\":\\"${BODY}\\"}"}`,
  `{:api_key=>"${BODY}"}`,
  `main.Config {Token: "${BODY}"}`,
  `{["password"] = "${BODY}"}`,
  `{secret = 0x5555 "${BODY}"}`,
  `Login[user=ann, password=${BODY}]`,
  `Creds { password: Some("${BODY}") }`,
  `Authorization: Basic ${BODY}`,
  `AWS_SECRET_ACCESS_KEY=${BODY}`,
];
const around = fc.stringMatching(/^[a-z ,.\n]{0,20}$/);
const leaks = (text) => [...Array(BODY.length - 13).keys()].some((at) => text.includes(BODY.slice(at, at + 14)));

test('a secret is masked wherever its text is split', () => {
  fc.assert(
    fc.property(around, fc.constantFrom(...SECRETS), around, fc.array(fc.nat(150)), (before, secret, after, cuts) => {
      const text = `${before} ${secret} ${after}`;
      const edges = [0, ...cuts.toSorted((a, b) => a - b), text.length + 150];
      const joined = new Redactor().output(edges.slice(1).map((end, index) => text.slice(edges[index], end))).join('');
      assert.equal(joined, redactText(text));
      assert.ok(joined.startsWith(before) && joined.endsWith(after) && !joined.includes(BODY.slice(4, 10)), joined);
      assert.equal(redactText(joined), joined);
    }),
  );
});

test('a secret is masked wherever its text is cut', () => {
  for (const secret of SECRETS) {
    for (let length = 0; length < secret.length; length++) {
      for (const mark of ['…', '..."', ''])
        assert.ok(!leaks(redactText(secret.slice(0, length) + mark)), secret.slice(0, length) + mark);
    }
  }
});

test('what is no secret stays', () => {
  const values = {
    tokenCount: '12',
    cancellationToken: '{ IsCancellationRequested = false }',
    tokens: "['a']",
    key: "'k'",
    password: 'None',
    secret: '""',
    hasPassword: 'true',
    PWD: "'/srv'",
    passwordLength: '8',
    monkey: "'x'",
    token: "'PLUS'",
    next_token: "Token(kind='OP', text='+')",
    'type(password)': "<class 'str'>",
    'typeof password': "'string'",
    clientSecret: '42',
    db_password: '<optimized out>',
    passwordFile: "'db.txt'",
  };
  for (const [name, value] of Object.entries(values)) assert.equal(shown(name, value), value);
  const texts = [
    'http://localhost:8080/a@b',
    'Unexpected token: }',
    'task-list-for-the-whole-long-week',
    'Bearer tokens expire',
    "{'password': ''}",
    'password == guess',
    'Invalid password: too short',
    'Basic Programming101',
    '--- PASS: TestParseUTF16 (0.00s)',
    'usage: run --password PASSWORD',
    '    connect(password=password, token=tok)',
    '["username", "password", "email"]',
    'npm_config_registry_url_for_scope',
  ];
  for (const text of texts) assert.equal(redactText(text), text);
  const code = [
    'password = input("Who? ")',
    'token = "PLUS"',
    'print("Password: ", guess)',
    'password = form["pw"]',
    'url = f"postgres://ann:{password}@db"',
    'fetch(url, { credentials: "include" })',
  ];
  for (const line of code) assert.equal(new Redactor().source(line), line);
});

test('text that is made to cost much is got through', () => {
  for (const unit of [
    'eyJ-',
    '://a:',
    'password=',
    'token:"',
    'secret=[',
    'secret=a(',
    '-----BEGIN PRIVATE KEY-----',
    'sk-',
    'Bearer ',
    'key',
    'token=a|',
    'curl ',
    'secret("',
    'aaaa',
  ]) {
    const text = `${unit.repeat(200_000 / unit.length)}"\n${SECRETS[0]}`;
    assert.match(knowing(`${'a'.repeat(30)}1`).text(text), /\n<redacted:github-token>$/);
  }
});

test('a password is masked in each form that code gives it', () => {
  const code = [
    'password: str = "hunter2"',
    'password := "hunter2"',
    'char password[] = "hunter2";',
    '05 WS-PASSWORD PIC X(8) VALUE "hunter2".',
    'user.setPassword("hunter2");',
    'const word = process.env.DB_PASS || "hunter2";',
    'connect("Server=db;Password=hunter2;")',
    'get(url, auth=("ann", "hunter2"))',
    'run(["mysql", "-u", "root", "-phunter2"])',
    'env = [{name: "DB_PASSWORD", value: "hunter2"}]',
    '<password>hunter2</password>',
    'DB_PASSWORD=hunter2',
    'pairs = [[:password, "hunter2"]]',
  ];
  for (const line of code) assert.equal(new Redactor().source(line).replace(/<redacted:\w+>/, 'hunter2'), line);
  for (const line of code) assert.doesNotMatch(new Redactor().source(line), /hunter2/);
  for (const units of ["['h', 'u', 'n', 't']", '[]uint8 [104,117,110,116]', '<Buffer 68 75 6e 74>']) {
    assert.equal(shown('password', units), '<redacted:password>');
  }
});

test('a known secret is masked under any name, in any piece, and once', () => {
  const secret = fc.stringMatching(/^[A-W]{2}[a-w]{3}\d[\w!@#%^&*+=-]{2,60}$/);
  fc.assert(
    fc.property(secret, around, around, fc.nat(80), (password, before, after, cut) => {
      const redactor = knowing(password);
      const text = `${before}"${password}"${after}`;
      const masked = `${before}"<redacted:password>"${after}`;
      assert.equal(redactor.output([text.slice(0, cut), text.slice(cut)]).join(''), masked);
      assert.deepEqual([redactor.text(text), redactor.source(text), redactor.text(masked)], [masked, masked, masked]);
      assert.equal(redactor.text(`${password.slice(0, 7)}…`), '<redacted:password>…');
      assert.ok(redactor.hidesChildren({ name: 'copy', value: `"${password}"` }));
      assert.equal(new Redactor().text(text), text);
    }),
  );
});

test('the search for known secrets finds what a plain search does', () => {
  const secrets = fc.uniqueArray(fc.stringMatching(/^1[ab]{7,10}$/), { minLength: 1, maxLength: 30 });
  fc.assert(
    fc.property(secrets, fc.array(fc.tuple(fc.nat(), fc.stringMatching(/^[ab1]{0,3}$/))), (all, picks) => {
      const known = new KnownSecrets();
      for (const secret of all) known.add(secret, 'key');
      const text = `${picks.map(([index, rest]) => all[index % all.length] + rest).join('')}.`;
      const longestFirst = new RegExp(all.toSorted((a, b) => b.length - a.length).join('|'), 'g');
      assert.deepEqual(
        known.find(text, false).map(({ start, end }) => text.slice(start, end)),
        text.match(longestFirst) ?? [],
      );
    }),
  );
});

test('a known secret is masked however it is escaped', () => {
  const redactor = knowing('p@ss"w/0rd');
  for (const spelling of ['p@ss"w/0rd', 'p@ss\\"w/0rd', 'p%40ss%22w%2F0rd']) {
    assert.equal(redactor.text(`is ${spelling}`), 'is <redacted:password>');
  }
});

test('a password that is an ordinary word spares names, paths and longer words', () => {
  const redactor = knowing('walrus');
  assert.equal(redactor.text('walrus, walruses'), '<redacted:password>, walruses');
  assert.equal(redactor.source('walrus = "walrus"'), 'walrus = "<redacted:password>"');
  assert.equal(redactor.path('/srv/walrus/a.py'), '/srv/walrus/a.py');
  assert.equal(knowing('postgres').text('postgres://db'), 'postgres://db');
  assert.equal(knowing('redacted').text('<redacted:key>'), '<redacted:key>');
});

test('the secret that was seen longest ago makes way', () => {
  const redactor = knowing('first-Zx81');
  shown('password', '"second-Zx81"', redactor);
  for (let count = 0; count < 3000; count++) {
    shown('password', `"other-${count}"`, redactor);
    shown('password', '"second-Zx81"', redactor);
  }
  assert.equal(
    redactor.text('first-Zx81 second-Zx81 other-2999'),
    'first-Zx81 <redacted:password> <redacted:password>',
  );
});

test("a child is judged by its siblings and its parent's name", () => {
  const values = (parent, children) => {
    const redactor = new Redactor();
    const listed = Object.entries(children).map(([name, value]) => ({ name, value }));
    return redactor.mark(listed, { name: parent, value: '{…}' }).map((child) => redactor.value(child, 256));
  };
  const masked = '<redacted:password>';
  assert.deepEqual(values('entry', { value: '"abc"', key: '"password"' }), [masked, '"password"']);
  assert.deepEqual(values('pair', { 0: "'password'", 1: "'abc'" }), ["'password'", masked]);
  assert.deepEqual(values('argv', { 0: "'--password'", 1: "'abc'", 2: "'db'" }), ["'--password'", masked, "'db'"]);
  assert.deepEqual(values('fields', { 0: "'password'", 1: "'email'" }), ["'password'", "'email'"]);
  assert.deepEqual(values('passwords', { ann: "'abc'", count: '1' }), [masked, '1']);
  assert.deepEqual(values('password', { '[0]': '104', '[1]': "'x'" }), [masked, masked]);
  assert.deepEqual(values('credentials', { user: "'ann'", region: "'eu'" }), ["'ann'", "'eu'"]);
  assert.deepEqual(values('token', { kind: "'OP'", text: "'+'" }), ["'OP'", "'+'"]);
});

test("the manual's table of names holds", () => {
  const isMasked = (name, value) => shown(name, `'${value}'`).includes('<redacted:');
  const random = BODY.slice(0, 16);
  for (const name of ['token', 'auth', 'cookie', 'METRICS_KEY']) {
    assert.deepEqual(
      ['k3x9Qm27a', 'PLUS', 'sha256sum'].map((value) => isMasked(name, value)),
      [true, false, false],
      name,
    );
  }
  for (const name of ['next_token', 'signature', 'billingKey']) {
    assert.deepEqual(
      [random, random.slice(1)].map((value) => isMasked(name, value)),
      [true, false],
      name,
    );
  }
  assert.deepEqual(
    [BODY, random, '0f2c936f-b1cd-4ac9-aab3-f63b0f33d55e'].map((value) => isMasked('key', value)),
    [true, false, false],
  );
  for (const name of ['tokenCount', 'password_file', 'cacheKey', 'cancellationToken'])
    assert.ok(!isMasked(name, BODY), name);
  for (const value of ['${DB_PASS}', '/run/secrets/db', 'Enter your password'])
    assert.ok(!isMasked('DB_PASS', value), value);
});
