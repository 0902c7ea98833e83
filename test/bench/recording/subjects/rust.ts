import { rust } from '../../../../plugins/rust/test/toolchains.ts';
import { lines } from '../../../support.ts';
import type { Subject } from '../subject.ts';

export const subject: Subject = {
  env: async () => (await rust()).env,
  run: 'sh run.sh',
  test: './tests',
  names: { statement: 'total + label' },
  files: {
    'main.rs': lines(
      'struct Item { name: String, cost: u64 }',
      'fn price(item: &Item, count: u64) -> u64 {',
      '    let total = item.cost * count;',
      '    let label = format!("{}{count}", item.name);',
      '    total + label.len() as u64',
      '}',
      'fn work(passes: u64) -> u64 {',
      '    let mut total = 0;',
      '    for count in 0..passes {',
      '        total += price(&Item { name: "fig".into(), cost: 3 }, count);',
      '    }',
      '    total',
      '}',
      'fn half(number: u64) -> u64 { number >> 1 }',
      'fn spin() -> u64 {',
      '    let mut total = 0;',
      '    for number in 0..20_000_000 { total += half(number); }',
      '    total',
      '}',
      'fn main() {',
      '    match std::env::args().nth(1).unwrap().parse() {',
      '        Ok(passes) => assert_eq!(work(passes), 0),',
      '        Err(_) => drop(spin()),',
      '    }',
      '}',
      '#[test]',
      'fn test_work() { assert_eq!(work(500), 0); }',
    ),
    'run.sh': lines('[ -e main ] || { rustc -g main.rs && rustc -g --test main.rs -o tests; }', './main "$1"'),
  },
};
