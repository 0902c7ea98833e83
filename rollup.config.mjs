// Builds the contract, each plugin, the scaffolder and the host into self-contained bundles, in that order.
// `npm run build:only go,host` builds just those folders. `npm run prepare` builds only if a source has changed.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, extname, join, relative, resolve, sep } from 'node:path';
import commonjs from '@rollup/plugin-commonjs';
import json from '@rollup/plugin-json';
import { nodeResolve } from '@rollup/plugin-node-resolve';
import { transform } from 'esbuild';
import esbuild, { minify } from 'rollup-plugin-esbuild';
import license from 'rollup-plugin-license';
import { tsImport } from 'tsx/esm/api';

const readPackage = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
const packages = readdirSync('plugins')
  .map((name) => `plugins/${name}`)
  .filter((folder) => existsSync(join(folder, 'src/index.ts')));
const plugins = packages.filter((folder) => readPackage(folder).debugmcp);
const jsonAsset = (fileName, content) => ({ type: 'asset', fileName, source: JSON.stringify(content, null, 2) });
const HOST_ENTRIES = { debugmcp: 'host/src/cli/main.ts', pi: 'host/src/cli/setup/pi-extension.ts' };
const VALIDATION = 'host/src/common/validation';
const LIBRARIES = { 'debugmcp-plugin-api': 'plugin-api', 'debugmcp-native': 'plugins/native' };

/** Our own libraries are inlined from source, so no package needs another at run time. */
const workspaceSources = {
  name: 'workspace-sources',
  resolveId: (id) => (Object.hasOwn(LIBRARIES, id) ? resolve(LIBRARIES[id], 'src/index.ts') : null),
};

/** What only a reader needs of a shipped source, a third of it: indentation, and comments on lines of their own. */
const FOR_READERS = {
  '.cs': /^ *(\/\/\/? .*)?/gm,
  '.go': /^\t*(\/\/ .*)?/gm,
  '.java': /^ *(\/\/ .*|\/\*\*.*\*\/$)?/gm,
  '.rb': /^ *(# (?!frozen_string_literal:).*)?/gm,
  '.py': /^ *# .*|(?<=^ *")"".*""(?="$)/gm,
};

/** Lines stay where they are. Python keeps one space of four. */
function compacted(text, file) {
  const spare = FOR_READERS[extname(file)];
  return spare ? text.replace(spare, '').replace(/^(?: {4})+/gm, (all) => all.slice(0, all.length / 4)) : text;
}

/** Python that runs inside an engine, and C that is compiled on first use, travel in the bundle, as text. */
const pythonText = {
  name: 'python-text',
  transform: (code, id) => (/\.(py|c|h)$/.test(id) ? `export default ${JSON.stringify(compacted(code, id))};` : null),
};

const NATIVE_RUNTIME = /native.src.recorder.runtime.*\.[ch]$/;

/** The native recorder's C is large, and two plugins carry it. It loses comments and spaces, and gets a chunk to share. */
const smallNativeRecorder = {
  name: 'small-native-recorder',
  outputOptions: (options) => ({
    ...options,
    manualChunks: (id, { getModuleInfo }) =>
      NATIVE_RUNTIME.test(id) && getModuleInfo(id).isIncluded ? 'runtime' : undefined,
  }),
  transform(code, id) {
    if (!NATIVE_RUNTIME.test(id)) return null;
    const kept = /(^#(?:.*\\\n)*.*\n|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')/.source;
    const spare =
      /\/\*[^]*?\*\/\n?|^ +|(?<=[\w)\]]) (?=[^\w"'])|(?<=[^\w\s]) +(?=[\w({"'])|(?<=[=,;{}]) +|(?<=[;{},])\n(?![\n#/])/
        .source;
    return code.replace(new RegExp(`${kept}|${spare}`, 'gm'), '$1');
  },
};

/** An `import` of one of Node's modules loads all that it could ever export, which is a tenth of a start-up. */
const plainBuiltIns = {
  name: 'plain-built-ins',
  options: (options) => ({ ...options, external: options.external.filter((each) => typeof each === 'string') }),
  resolveId: {
    order: 'pre',
    handler(id, importer, { custom }) {
      // What requires a module may patch it, and so needs the real one.
      if (!isBuiltin(id) || custom?.['node-resolve']?.isRequire) return null;
      // A copy for each importer, so that the module loads only with the code that uses it.
      return {
        id: `\0built-in/${encodeURIComponent(importer)}/node:${id.replace('node:', '')}`,
        syntheticNamedExports: true,
        moduleSideEffects: false,
      };
    },
  },
  load(id) {
    if (!id.startsWith('\0built-in/')) return null;
    const name = id.slice(id.lastIndexOf('node:'));
    const module = `process.getBuiltinModule('${name}')`;
    // These are slow to load, so they wait for their first use.
    const value = /:(crypto|child_process|v8|stream.consumers)$/.test(name)
      ? `new Proxy({}, { get: (_, key) => ${module}[key] })`
      : module;
    return `export default /* @__PURE__ */ ${value};`;
  },
};

/** One character beyond ASCII doubles a file's size in memory. Only patterns have any left once it is minified. */
const asciiOnly = {
  name: 'ascii-only',
  renderChunk: (code) =>
    code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
};

/** The SDK's validator is for `elicitInput`, which the host does not call. Loading it would slow every start. */
const withoutSdkValidator = {
  name: 'without-sdk-validator',
  load: (id) => (id.endsWith('/validation/ajv-provider.js') ? 'export class AjvJsonSchemaValidator {}' : null),
};

/** The SDK builds some 170 schemas as it loads. Once they are marked pure, those that the host never uses are dropped. */
const pureSdkSchemas = {
  name: 'pure-sdk-schemas',
  transform(code, id) {
    if (!/sdk.dist.esm.types\.js$/.test(id)) return null;
    const values = this.parse(code)
      .body.flatMap((node) => (node.declaration ?? node).declarations ?? [])
      .filter(({ init }) => init?.type === 'CallExpression');
    return values.reduceRight(
      (text, { init: { start, end } }) =>
        `${text.slice(0, start)}/* @__PURE__ */ (() => ${text.slice(start, end)})()${text.slice(end)}`,
      code,
    );
  },
};

/** The host brings its own loaders, which run nothing. These would pull in a YAML parser and TypeScript. */
const withoutCosmiconfigLoaders = {
  name: 'without-cosmiconfig-loaders',
  load: (id) =>
    /cosmiconfig[\\/]dist[\\/]loaders\.js$/.test(id) && !id.startsWith('\0') ? 'module.exports = {};' : null,
};

/** write-file-atomic mixes `__filename`, which a module lacks, into the name of its temporary file. */
const ownFilename = {
  name: 'own-filename',
  transform: (code, id) => (id.includes('write-file-atomic') ? code.replaceAll('__filename', 'process.argv[1]') : null),
};

/** A module's exported names stay, and the rest shrink. Code that evaluates text inside a program keeps all its names. */
const shortLocalNames = {
  name: 'short-local-names',
  async transform(code, id) {
    if (id.startsWith('\0') || !/\.[cm]?[jt]s$/.test(id) || /javascript.src.(in-target|rules)./.test(id)) return null;
    return (await transform(code, { minifyIdentifiers: true, minifySyntax: true, target: 'node20' })).code;
  },
};

/** Each package is also published alone. */
const ownLicence = {
  name: 'own-licence',
  generateBundle() {
    this.emitFile({ type: 'asset', fileName: 'LICENSE', source: readFileSync('LICENSE') });
  },
};

/** A plugin's options are written once, in `src/options.ts`. The host reads them as JSON. */
const optionsSchema = (folder) => ({
  name: 'options-schema',
  async generateBundle() {
    const source = resolve(folder, 'src/options.ts');
    if (!existsSync(source)) return;
    const { Options } = await tsImport(source, import.meta.url);
    this.emitFile(jsonAsset('options.schema.json', Options));
  },
});

/** The host carries each plugin as a whole package. */
const builtInPlugins = {
  name: 'built-in-plugins',
  writeBundle({ dir }) {
    for (const folder of plugins) {
      const { name, files } = readPackage(folder);
      for (const entry of ['package.json', ...files]) {
        cpSync(join(folder, entry), join(dir, 'plugins', name, entry), {
          recursive: true,
          filter: (path) => !path.includes('__pycache__'),
        });
      }
      const copy = join(dir, 'plugins', name);
      for (const file of readdirSync(copy, { recursive: true }).filter((each) => extname(each) in FOR_READERS)) {
        writeFileSync(join(copy, file), compacted(readFileSync(join(copy, file), 'utf8'), file));
      }
    }
    shareChunks(join(dir, 'plugins'));
  },
};

/** Several plugins inline the same large texts. In the host's copies, a chunk that is there twice points to the first. */
function shareChunks(folder) {
  const first = new Map();
  const chunks = readdirSync(folder, { recursive: true }).filter((path) => /dist.[\w-]+-[\w-]{8}\.js$/.test(path));
  for (const path of chunks.map((each) => join(folder, each)).sort()) {
    const text = readFileSync(path, 'utf8');
    const isShareable = text.length > 50_000 && !/import\.meta|(from|import\(?)"\.\//.test(text);
    if (!isShareable || !first.has(text)) first.set(text, path);
    else writeFileSync(path, `export*from"${relative(dirname(path), first.get(text)).replaceAll(sep, '/')}";`);
  }
}

/** For editors, and for the MCP registry. */
const hostManifests = {
  name: 'host-manifests',
  async generateBundle() {
    const { ConfigFile } = await tsImport('./host/src/config/schema.ts', import.meta.url);
    const { registryManifest } = await tsImport('./host/src/cli/setup/registry-manifest.ts', import.meta.url);
    const schema = { $schema: 'http://json-schema.org/draft-07/schema#', title: 'debugmcp config', ...ConfigFile };
    this.emitFile(jsonAsset('config.schema.json', schema));
    this.emitFile(jsonAsset('server.json', registryManifest(readPackage('.'))));
  },
};

/** Ajv's standalone code, in a file for each schema, so that a call loads only the one that it needs. */
function precompiledValidators() {
  const sources = new Map();
  return {
    name: 'precompiled-validators',
    resolveId: (id) => (sources.has(id) ? id : null),
    async load(id) {
      if (id !== resolve(VALIDATION, 'precompiled.ts')) return sources.get(id);
      const { generateValidators } = await tsImport('./host/build/validators.ts', import.meta.url);
      const files = [...generateValidators(plugins)].map(([schema, source], index) => {
        const fileName = `schema-${index}.cjs`;
        sources.set(resolve(VALIDATION, fileName), source);
        this.emitFile({ type: 'chunk', id: resolve(VALIDATION, fileName), fileName });
        return [schema, fileName];
      });
      return `export const files = ${JSON.stringify(Object.fromEntries(files))};`;
    },
  };
}

/** Each file costs time to load, so what every start needs goes in one. The entry points stay apart. */
const oneStartUpChunk = {
  name: 'one-start-up-chunk',
  outputOptions(options) {
    let startUp;
    const manualChunks = (id, { getModuleInfo }) => {
      const importedBy = (...roots) => {
        const found = new Set(roots.map((root) => resolve(root)));
        for (const each of found) for (const next of getModuleInfo(each).importedIds) found.add(next);
        return found;
      };
      startUp ??= [importedBy('host/src/cli/commands.ts'), importedBy(...Object.values(HOST_ENTRIES))];
      // The contract's index reaches these, but no start-up needs Node's crypto.
      if (/plugin-api.src.(cache|compile-c)\.ts$/.test(id) || id === '\0node:crypto') return undefined;
      return startUp[0].has(id) && !startUp[1].has(id) && !id.endsWith('commands.ts') ? 'core' : undefined;
    };
    return { ...options, manualChunks, onlyExplicitManualChunks: true };
  },
};

/** What `common/schema.ts` requires on first use is built as CommonJS, which loads without an `await`. */
const requiredValidation = {
  name: 'required-validation',
  renderChunk: (code) => code.replace(/(\.\/validation\/\w+)\.ts/g, '$1.cjs'),
};

/** A library's types are for other people's plugins. */
const declarations = (folder) => ({
  name: 'declarations',
  writeBundle() {
    execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '--project', folder], { stdio: 'inherit' });
  },
});

function bundle(dir, input, ...extra) {
  return {
    input,
    output: { dir, format: 'es', chunkFileNames: '[name]-[hash].js', generatedCode: 'es2015' },
    // Optional native add-ons of `ws`, which works without them.
    external: [/^node:/, 'bufferutil', 'utf-8-validate'],
    treeshake: { moduleSideEffects: (id) => !/[\\/](typebox|@exodus)[\\/]/.test(id) && !isBuiltin(id) },
    onwarn(warning, warn) {
      const isOurs = !(warning.id ?? warning.ids?.[0])?.includes('node_modules');
      if (isOurs) throw new Error(warning.message);
      if (warning.code === 'UNRESOLVED_IMPORT') warn(warning);
    },
    plugins: [
      { name: 'clean', buildStart: () => rmSync(dir, { recursive: true, force: true }) },
      workspaceSources,
      smallNativeRecorder,
      pythonText,
      nodeResolve({ exportConditions: ['node'], preferBuiltins: true }),
      commonjs({ ignore: ['bufferutil', 'utf-8-validate'] }),
      json(),
      esbuild({ target: 'node20', sourceMap: false }),
      shortLocalNames,
      pureSdkSchemas,
      // Exported names and methods stay, so that a stack trace can still be read.
      minify({ minify: false, minifyWhitespace: true, legalComments: 'none', target: 'node20' }),
      license({ thirdParty: { output: resolve(dir, 'THIRD-PARTY-NOTICES.txt') } }),
      ownLicence,
      ...extra,
    ],
  };
}

function commonJsBundle(dir, input, ...extra) {
  const config = bundle(dir, input, minify(), ...extra);
  Object.assign(config.output, { format: 'cjs', entryFileNames: '[name].cjs', chunkFileNames: '[name]-[hash].cjs' });
  return config;
}

/** Each `src/injected/NAME.entry.ts` becomes `dist/injected/NAME.cjs`, for `node --require` in the debugged program. */
function injectedScripts(folder) {
  const source = join(folder, 'src/injected');
  const entries = existsSync(source) ? readdirSync(source).filter((file) => file.endsWith('.entry.ts')) : [];
  if (entries.length === 0) return [];
  const input = Object.fromEntries(entries.map((file) => [file.replace('.entry.ts', ''), join(source, file)]));
  return [commonJsBundle(`${folder}/dist/injected`, input)];
}

const bundles = [
  bundle('plugin-api/dist', { index: 'plugin-api/src/index.ts' }, declarations('plugin-api')),
  bundle('plugin-api/dist/testing', { index: 'plugin-api/src/testing/index.ts' }),
  ...packages.map((folder) =>
    bundle(
      `${folder}/dist`,
      { index: join(folder, 'src/index.ts') },
      ...(plugins.includes(folder) ? [plainBuiltIns, optionsSchema(folder)] : [declarations(folder)]),
    ),
  ),
  ...packages.flatMap(injectedScripts),
  bundle('create-plugin/dist', { main: 'create-plugin/src/main.ts' }),
  bundle(
    'host/dist',
    HOST_ENTRIES,
    oneStartUpChunk,
    plainBuiltIns,
    withoutSdkValidator,
    withoutCosmiconfigLoaders,
    ownFilename,
    builtInPlugins,
    hostManifests,
    requiredValidation,
    asciiOnly,
  ),
  commonJsBundle(
    'host/dist/validation',
    { ajv: `${VALIDATION}/ajv.ts`, precompiled: `${VALIDATION}/precompiled.ts` },
    precompiledValidators(),
  ),
];

const STAMP = 'node_modules/.debugmcp-build';

function digestOfSources() {
  const hash = createHash('sha256');
  const add = (folder) => {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isFile()) hash.update(path).update(readFileSync(path));
      else if (entry.isDirectory() && !/^(dist|node_modules|test|__pycache__)$/.test(entry.name)) add(path);
    }
  };
  ['host', 'plugin-api', 'plugins', 'create-plugin'].forEach(add);
  for (const file of ['package.json', 'package-lock.json', 'rollup.config.mjs', 'tsconfig.json', 'LICENSE']) {
    if (existsSync(file)) hash.update(readFileSync(file));
  }
  return hash.digest('hex');
}

function wholeBuild(unlessCurrent) {
  const digest = digestOfSources();
  const isCurrent = existsSync(STAMP) && readFileSync(STAMP, 'utf8') === digest;
  // An install from git runs `prepare` twice. Rollup takes no empty list of bundles.
  if (unlessCurrent && isCurrent && bundles.every(({ output }) => existsSync(output.dir))) process.exit(0);
  rmSync(STAMP, { force: true });
  bundles.at(-1).plugins.push({ name: 'stamp', writeBundle: () => writeFileSync(STAMP, digest) });
  return bundles;
}

function partialBuild(folders) {
  const isIn = (dir, folder) => dir.split('/').includes(folder);
  const unknown = folders.find((folder) => !bundles.some(({ output }) => isIn(output.dir, folder)));
  if (unknown) throw new Error(`There is no package in a folder "${unknown}". Name folders such as go,host.`);
  rmSync(STAMP, { force: true });
  // The host carries every plugin, so one that was never built must be built with it.
  const isLacking = (dir) => folders.includes('host') && !existsSync(dir);
  return bundles.filter(({ output: { dir } }) => folders.some((folder) => isIn(dir, folder)) || isLacking(dir));
}

export default ({ configOnly, configUnlessCurrent }) =>
  configOnly ? partialBuild(String(configOnly).split(',')) : wholeBuild(configUnlessCurrent);
