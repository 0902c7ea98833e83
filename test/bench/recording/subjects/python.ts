import { newest } from '../../../../plugins/python/test/toolchains.ts';
import { lines } from '../../../support.ts';
import type { Subject } from '../subject.ts';

export const subject: Subject = {
  env: async () => (await newest()).env,
  run: 'python3 main.py',
  test: 'pytest -q -p no:cacheprovider test_main.py',
  files: {
    'main.py': lines(
      'import sys',
      'def price(item, count):',
      '    total = item["cost"] * count',
      '    label = item["name"] + str(count)',
      '    return total + len(label)',
      'def work(passes):',
      '    total = 0',
      '    for count in range(passes):',
      '        total += price({"name": "fig", "cost": 3}, count)',
      '    return total',
      'def half(number):',
      '    return number >> 1',
      'def loop():',
      '    total = 0',
      '    for number in range(20_000_000):',
      '        total += half(number)',
      'if sys.argv[1:] == ["loop"]:',
      '    loop()',
      'elif __name__ == "__main__":',
      '    assert work(int(sys.argv[1])) == 0',
    ),
    'test_main.py': lines('import main', 'def test_work():', '    assert main.work(500) == 0'),
  },
};
