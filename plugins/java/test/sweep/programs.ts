// Tools and libraries from the JDK's own sources, each moved to a package that counts as the user's.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Sweep } from '../../../../test/sweep/sweep.ts';
import { jdk25 } from '../toolchains.ts';

export const goal = 0.95;
export const env = async () => (await jdk25()).env;

const QUICK_START = '-XX:TieredStopAtLevel=1';

/** An operand that the line tests first. A class or a member that is not found is the debugger's failure. */
const isProgramsOwn = (error: string): boolean =>
  /is null, so it has no|does not apply to null|out of bounds for length|cannot be cast to|threw an exception: java\.\w+\.\w+Exception/.test(
    error,
  );

const using =
  (module: string, packageName: string, ...main: string[]) =>
  async (folder: string): Promise<Sweep> => {
    const jdk = await jdk25();
    const run = (tool: string, ...args: string[]) =>
      execFileSync(jdk.bin(tool), args, { cwd: folder, encoding: 'utf8', maxBuffer: Infinity });
    const [original, root] = [join(module, ...packageName.split('.')), join(folder, 'swept')];
    run('jar', `-J${QUICK_START}`, 'xf', join(jdk.env.JAVA_HOME, 'lib/src.zip'), original);
    for (const name of readdirSync(join(folder, original), { recursive: true, encoding: 'utf8' })) {
      if (!/(?<!-info)\.java$/.test(name)) continue;
      mkdirSync(dirname(join(root, name)), { recursive: true });
      writeFileSync(
        join(root, name),
        readFileSync(join(folder, original, name), 'utf8').replaceAll(packageName, 'swept'),
      );
    }
    const sites = JSON.parse(run('java', QUICK_START, fileURLToPath(new URL('Sites.java', import.meta.url)), root));
    const scriptPath = join(root, 'Swept.java');
    writeFileSync(scriptPath, `package swept; class Swept { void main() throws Exception { ${main.join('\n')} } }`);
    return { launch: { scriptPath, cwd: folder }, sites, isProgramsOwn };
  };

export const programs = {
  jdeps: using(
    'jdk.jdeps',
    'com.sun.tools.jdeps',
    'Object[] bundles = { swept.resources.jdeps.class, swept.resources.version.class, swept.resources.jdkinternals.class };',
    'String jar = System.getProperty("java.home") + "/lib/jrt-fs.jar";',
    'var out = new java.io.PrintWriter(java.io.Writer.nullWriter());',
    'for (String option : "-summary -verbose:class --list-deps --print-module-deps --inverse".split(" "))',
    '  Main.run(new String[] {option, "-p", "java.nio.file", jar}, out);',
    'Main.run(new String[] {"--dot-output", "graphs", jar}, out);',
    'Main.run(new String[] {"--check", "java.sql"}, out);',
    'Main.run(new String[] {"--list-reduced-deps", jar}, out);',
  ),
  commonmark: using(
    'jdk.internal.md',
    'jdk.internal.org.commonmark',
    'var extensions = java.util.List.of(swept.ext.gfm.tables.TablesExtension.create());',
    'var document = swept.parser.Parser.builder().extensions(extensions).build().parse(String.join("\\n",',
    '  "# Title", "", "Some *stress*, **more**, `code`, a [link](a.html \'b\') and [c].", "", "> - one", ">   1. two", "",',
    '  "```java", "int x;", "```", "", "| a | b |", "|---|--:|", "| 1 | 2 |", "", "<div>x</div>", "", "[c]: d.html", "***"));',
    'swept.renderer.html.HtmlRenderer.builder().extensions(extensions).build().render(document);',
    'swept.renderer.text.TextContentRenderer.builder().extensions(extensions).build().render(document);',
    'swept.renderer.markdown.MarkdownRenderer.builder().extensions(extensions).build().render(document);',
  ),
  'jopt-simple': using(
    'jdk.internal.opt',
    'jdk.internal.joptsimple',
    'var parser = new OptionParser();',
    'var count = parser.accepts("count", "How many").withRequiredArg().ofType(Integer.class).defaultsTo(1);',
    'parser.acceptsAll(java.util.List.of("v", "verbose")).requiredUnless("count");',
    'parser.accepts("files").withOptionalArg().withValuesSeparatedBy(\',\');',
    'var options = parser.parse("--cou=3", "-v", "--files", "a,b", "--", "rest");',
    'System.out.println(options.valueOf(count) + " " + options.asMap() + options.nonOptionArguments());',
  ),
};
