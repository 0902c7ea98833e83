import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { jdk17, junit } from '../../../../plugins/java/test/toolchains.ts';
import { lines } from '../../../support.ts';
import type { Subject } from '../subject.ts';

const files = {
  'Main.java': lines(
    'public class Main {',
    '  record Item(String name, int cost) {}',
    '  static int price(Item item, int count) {',
    '    int total = item.cost * count;',
    '    String label = item.name + count;',
    '    return total + label.length();',
    '  }',
    '  static long work(int passes) {',
    '    long total = 0;',
    '    for (int count = 0; count < passes; count++) {',
    '      total += price(new Item("fig", 3), count);',
    '    }',
    '    return total;',
    '  }',
    '  static int half(int number) {',
    '    return number >> 1;',
    '  }',
    '  static long loop() {',
    '    long total = 0;',
    '    for (int number = 0; number < 20_000_000; number++) {',
    '      total += half(number);',
    '    }',
    '    return total;',
    '  }',
    '  public static void main(String[] args) {',
    '    if (args[0].equals("loop")) System.out.println(loop());',
    '    else if (work(Integer.parseInt(args[0])) != 0) throw new AssertionError();',
    '  }',
    '}',
  ),
  'MainTest.java': lines(
    'public class MainTest {',
    '  @org.junit.Test',
    '  public void work() {',
    '    org.junit.Assert.assertEquals(0, Main.work(500));',
    '  }',
    '}',
  ),
};

export const subject: Subject = {
  /** The classes are compiled here, so that the compiler is not measured. */
  async env() {
    const [jdk] = [await jdk17(), await junit()];
    const classes = mkdtempSync(join(tmpdir(), 'classes-'));
    process.on('exit', () => rmSync(classes, { recursive: true }));
    for (const [name, text] of Object.entries(files)) writeFileSync(join(classes, name), text);
    const CLASSPATH = `${classes}:/usr/share/java/junit4.jar`;
    execFileSync(jdk.bin('javac'), ['-g', '-cp', CLASSPATH, ...Object.keys(files)], { cwd: classes });
    return { CLASSPATH, PATH: `${jdk.bin('')}:${process.env.PATH}` };
  },
  run: 'java Main',
  test: 'java org.junit.runner.JUnitCore MainTest',
  files,
};
