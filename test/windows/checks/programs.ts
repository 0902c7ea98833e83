/** One program in each language. Line 3 is in `total`, and line 4 returns from it. */
export const CART = {
  'cart.js': [
    'function total(prices) {',
    '  let sum = 0;',
    '  for (const price of prices) sum += price;',
    '  return sum;',
    '}',
    "const name = require('fs').readFileSync(0, 'utf8').trim();",
    'console.log(JSON.stringify([name, total([2, 3]), ...process.argv.slice(2)]));',
  ],
  'cart.py': [
    'def total(prices):',
    '    result = 0',
    '    result += sum(prices)',
    '    return result',
    'import json, sys',
    'name = sys.stdin.read().strip()',
    'print(json.dumps([name, total([2, 3]), *sys.argv[1:]], ensure_ascii=False))',
  ],
};

/** What cmd.exe, or the C runtime, would take for syntax. */
export const AWKWARD = ['a b', 'say "hi"', 'a&echo no', '"&echo no', 'a^b', '(x|y)', '<in>', 'dir\\', '', '!OS!', 'é☃'];
export const PERCENT = ['%OS%', '100%'];

/** It starts two generations below itself, and prints all three ids. None would end by itself. */
export const FAMILY = {
  'family.py': [
    'import os, subprocess, sys, time',
    'ids = [*sys.argv[1:], str(os.getpid())]',
    'if len(ids) < 3:',
    '    subprocess.Popen([sys.executable, "-I", __file__, *ids])',
    'else:',
    '    print(*ids, "up", flush=True)',
    'time.sleep(600)',
  ],
};
