import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { Redactor } from '../../host/src/safety/redaction/redactor.ts';

const redactText = (text) => new Redactor().text(text);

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
  };
  for (const [name, value] of Object.entries(values)) assert.equal(new Redactor().value({ name, value }, 256), value);
  const texts = [
    'http://localhost:8080/a@b',
    'Unexpected token: }',
    'task-list-for-the-whole-long-week',
    'Bearer tokens expire',
    "{'password': ''}",
    'password == guess',
    'npm_config_registry_url_for_scope',
  ];
  for (const text of texts) assert.equal(redactText(text), text);
  assert.equal(new Redactor().source('password = input()'), 'password = input()');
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
  ]) {
    assert.equal(typeof redactText(unit.repeat(1_000_000 / unit.length)), 'string');
  }
});
