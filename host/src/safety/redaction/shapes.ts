import type { Span } from './spans.ts';
import { isPlaceholder, looksRandom } from './values.ts';

/** Where a text may have been cut: an engine's ellipsis, or its end. */
const CUT = String.raw`(?=…|\.\.\.|["']?$)`;

/** A provider's token: what it starts with, what follows, and the least length of that in a whole one. */
const TOKENS: [kind: string, prefix: string, body: string, length: number][] = [
  ['aws-key', '(?:AKIA|ASIA)', '[A-Z0-9]', 16],
  ['github-token', '(?:gh[pousr]_|github_pat_)', String.raw`\w`, 20],
  ['gitlab-token', 'gl(?:pat|dt|rt|ptt)-', String.raw`[\w-]`, 20],
  ['slack-token', '(?:xox[abeprs]|xapp)-', String.raw`[\w-]`, 10],
  ['stripe-key', '(?:[sr]k_(?:live|test)_|whsec_)', String.raw`\w`, 16],
  ['api-key', 'sk-', String.raw`[\w-]`, 20],
  ['google-key', '(?:AIza|ya29\\.|GOCSPX-)', String.raw`[\w-]`, 20],
  ['npm-token', 'npm_(?=[A-Za-z0-9]{12})', '[A-Za-z0-9]', 30],
  ['pypi-token', 'pypi-AgE', String.raw`[\w-]`, 20],
  ['huggingface-token', 'hf_(?=[A-Za-z0-9]{12})', '[A-Za-z0-9]', 30],
  ['sendgrid-key', String.raw`SG\.(?=[\w-]{12})`, String.raw`[\w.-]`, 40],
  ['digitalocean-token', 'do[por]_v1_', '[a-f0-9]', 30],
  ['shopify-token', 'shp(?:at|ca|pa|ss)_', '[a-fA-F0-9]', 30],
  ['vault-token', String.raw`hv[sb]\.(?=[\w-]{12})`, String.raw`[\w-]`, 20],
];

interface Shape {
  kind: string;
  /** It masks its first group, or else its whole match. It either has a bound or consumes what it scans. */
  pattern: RegExp;
  /** For a pattern that ordinary text can match too. */
  confirm?: (found: string) => boolean;
}

const SHAPES: Shape[] = [
  ...TOKENS.map(([kind, prefix, body, length]) => ({
    kind,
    pattern: new RegExp(
      String.raw`(?:(?<![\w-])|(?<=\\[nrt]))${prefix}(?:${body}{${length},}|${body}{4,${length}}${CUT})`,
      'dg',
    ),
    // `sk-learn-pipeline-step` and `ASIAN` are words.
    confirm: (found: string) => !/^[a-z_.-]+$|^[A-Z]{1,11}$/.test(found) || looksRandom(found),
  })),
  { kind: 'jwt', pattern: new RegExp(String.raw`(?<![\w-])eyJ[\w-]{8,4096}(?:\.[\w.-]*|${CUT})`, 'dg') },
  {
    kind: 'private-key',
    pattern:
      /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:[^"'…]*?-----END [A-Z0-9 ]{1,50}-----|[^"'…]*)/dg,
    // A parser of keys has the first line alone.
    confirm: (found) => !/^-----[^-]*-----(?:\\n|\s)*$/.test(found),
  },
  {
    kind: 'bearer',
    pattern: /\bBearer +([\w.~+/=-]{6,})/dg,
    confirm: (found) => /\d|[a-z][A-Z]{2}/.test(found) || looksRandom(found),
  },
  {
    kind: 'credential',
    pattern: /\bBasic +([A-Za-z0-9+/]{8,}={0,2})/dg,
    confirm: (found) =>
      /^[ -~]*:[ -~]*$|^[ -~]{9,}$/.test(Buffer.from(found.slice(0, 200), 'base64').toString('latin1')),
  },
  {
    kind: 'password',
    pattern: /:\/\/[^\s/:@"'[]{0,200}:([^\s/"']{1,400}(?=@)|(?!\d+\b|\\)[^\s/"'@…]{1,400}(?=…|\.\.\.|$))/dg,
  },
  // The Go driver for MySQL writes user:password@tcp(host).
  { kind: 'password', pattern: /(?<=\w):([^\s:"']{1,200})@(?:tcp6?|unix)\(/dg },
  {
    kind: 'password',
    pattern: /\bcurl\b[^\n]{0,200}?[ "'](?:-u|--user)(?:["'], ?| )["']?[^\s:"']{1,100}:([^\s"']+)/dg,
  },
  { kind: 'password', pattern: /\bmysql(?:dump|admin)?["',]{0,2} [^\n]{0,200}?(?<=[ "'])-p([^\s"']+)/dg },
  {
    kind: 'password-hash',
    pattern: /\$(?:2[aby]\$\d\d|argon2i?d?|scrypt)\$[\w./+=,$]{20,}|\bpbkdf2_sha\d+\$[\w./+=$]{20,}/dg,
  },
  { kind: 'webhook', pattern: /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{20,})/dg },
  { kind: 'telegram-token', pattern: /(?<!\d)\d{8,10}:AA[\w-]{30,}/dg },
];

/** Every shape has one of these in it. Most texts have none, and a search for plain words is quick. */
const ANY_SHAPE = new RegExp(
  [
    ...TOKENS.map(([, prefix]) => prefix),
    String.raw`eyJ|-----BEGIN|Bearer |Basic |://|@tcp|@unix|curl|mysql|\$(?:2|argon2|scrypt)|pbkdf2_|/services/|/webhooks/|:AA`,
  ].join('|'),
);

/** Text that is a credential by its form alone. */
export function findShapes(text: string): Span[] {
  if (!ANY_SHAPE.test(text)) return [];
  return SHAPES.flatMap(({ kind, pattern, confirm }) =>
    [...text.matchAll(pattern)].flatMap(({ indices }) => {
      const [start = 0, end = 0] = indices?.[1] ?? indices?.[0] ?? [];
      const found = text.slice(start, end);
      return isPlaceholder(found) || confirm?.(found) === false ? [] : [{ start, end, kind }];
    }),
  );
}
