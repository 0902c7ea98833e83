import { lines } from '../../../support.ts';
import type { Subject } from '../subject.ts';

export const subject: Subject = {
  run: 'sh run.sh',
  test: 'sh run.sh 500',
  files: {
    'main.c': lines(
      '#include <assert.h>',
      '#include <stdio.h>',
      '#include <stdlib.h>',
      '#include <string.h>',
      'struct item { const char *name; long cost; };',
      'long price(struct item *item, long count) {',
      '  long total = item->cost * count;',
      '  char label[32] = "";',
      '  sprintf(label, "%s%ld", item->name, count);',
      '  return total + strlen(label);',
      '}',
      'long work(long passes) {',
      '  long total = 0;',
      '  struct item item = {"fig", 3};',
      '  for (long count = 0; count < passes; count++)',
      '    total += price(&item, count);',
      '  return total;',
      '}',
      'long half(long number) { return number >> 1; }',
      'void loop(void) {',
      '  long total = 0;',
      '  for (long number = 0; number < 20000000; number++) total += half(number);',
      '}',
      'int main(int argc, char **argv) {',
      '  if (!strcmp(argv[1], "loop")) loop();',
      '  else assert(work(atol(argv[1])) == 0);',
      '}',
    ),
    'run.sh': lines('[ -e main ] || cc -g main.c -o main', './main "$1"'),
  },
};
