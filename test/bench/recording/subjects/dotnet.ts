import { dotnetSdk } from '../../../../plugins/dotnet/test/toolchains.ts';
import { lines } from '../../../support.ts';
import type { Subject } from '../subject.ts';

/** Each function backs off by itself, so a large run needs many. */
const COPIES = Array.from({ length: 25 }, (_, n) => (n === 0 ? '' : String(n)));

export const subject: Subject = {
  run: 'sh run.sh',
  test: 'sh run.sh test',
  names: { price: 'Price' },
  env: async () => (await dotnetSdk()).env,
  files: {
    'Main.cs': lines(
      'record Item(string Name, int Cost);',
      'static class Program {',
      ...COPIES.map((n) =>
        lines(
          `  static int Price${n}(Item item, int count) {`,
          `    int total${n} = item.Cost * count;`,
          '    string label = item.Name + count;',
          `    return total${n} + label.Length;`,
          '  }',
          `  static int Work${n}(int passes) {`,
          '    int sum = 0;',
          `    for (int count = 0; count < passes; count++) sum += Price${n}(new Item("fig", 3), count);`,
          '    return sum;',
          '  }',
        ),
      ),
      `  static int All(int passes) => ${COPIES.map((n) => `Work${n}(passes)`).join(' + ')};`,
      '  static int Half(int number) => number >> 1;',
      '  static void Loop() {',
      '    int total = 0;',
      '    for (int number = 0; number < 20_000_000; number++) total += Half(number);',
      '  }',
      '  [Xunit.Fact] static void Test() => throw new System.Exception($"{Work(500)}");',
      '  static int Main(string[] args) {',
      '    if (args[0] == "loop") Loop();',
      '    else if (args[0] != "test") return All(int.Parse(args[0]) / 25) == 0 ? 0 : 1;',
      '    else try { Test(); } catch (System.Exception error) { System.Console.WriteLine(error); return 1; }',
      '    return 0;',
      '  }',
      '}',
      'namespace Xunit { class FactAttribute : System.Attribute; }',
    ),
    'Main.csproj': lines(
      '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>',
      '<OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework><NuGetAudit>false</NuGetAudit>',
      '</PropertyGroup></Project>',
    ),
    'run.sh': lines(
      'test -d bin || dotnet build --disable-build-servers --output bin',
      'exec dotnet bin/Main.dll "$1"',
    ),
  },
};
