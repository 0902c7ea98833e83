#include "recorder.h"
/*
 * Hot code backs off: its trap is taken out, and it runs at full speed. Each epoch puts all traps back. One begins with
 * each test and each statement of a test. All counts are of traps, and each level halves what an epoch gets.
 */

enum { FREE = 30000, EACH = 64, PER_TEST = 300000, LEAST_PER_TEST = 15000, RUN_LEVEL = 250000, TEST_LEVEL = 100000 };
static long spent, spent_in_test, spent_in_epoch;
static int epoch = 1, test_number = 1;
long off_count;

Image *image_of(Site *site) {
  Image *image = images;
  while (site < image->sites || site >= image->sites + image->plan->count) image++;
  return image;
}

void set_state(Site *site, int state) {
  int change = (state != ON) - (site->state != ON);
  if (site->function) AT(Function, site->function)->off += change;
  if (site->function && state == OFF) AT(Function, site->function)->turns++;
  off_count += change;
  site->state = state;
  *(volatile char *)(image_of(site)->base + (word)site->address) = (char)(state == OFF ? site->original : 0xcc);
}

/* For the sites of the same function that are in one state. With `flags`, only for those that have one of them. */
void set_function_state(Site *site, int flags, int from, int to) {
  Image *image = image_of(site);
  Site *each = site;
  while (each > image->sites && each[-1].function == site->function) each--;
  for (; each < image->sites + image->plan->count && each->function == site->function; each++) {
    if (each->state != from || (flags && !(each->flags & flags))) continue;
    set_state(each, to);
    if (to == ON) each->hits = 0;
  }
}

void count_trap(void) { spent++, spent_in_test++, spent_in_epoch++; }

int may_record(Site *site) {
  Function *function = AT(Function, site->function);
  int level = (int)MIN(MAX(spent / RUN_LEVEL, spent_in_test / TEST_LEVEL) / function->budget, 30);
  if (site->epoch != epoch) site->epoch = epoch, site->hits = 0;
  if (is_full) return 0;
  return spent_in_epoch < (long)(FREE >> level) * function->budget || ++site->hits <= MAX(EACH >> level, 2) * function->budget;
}

void renew_budget(void) {
  epoch++;
  spent_in_epoch = 0;
  if (!off_count || is_full) return;
  for (Image *image = images; image < images + image_count; image++)
    for (Site *site = image->sites; off_count && site < image->sites + image->plan->count; site++)
      if (site->state != ON) set_state(site, ON);
  write_text("[\"on\"]\n");
}

void begin_test_budget(void) {
  test_number++;
  spent_in_test = 0;
  renew_budget();
}

/* A test may loop over its cases, and then each pass counts for as long as the test has anything left. */
void begin_statement_budget(Site *site) {
  Statement *statement = AT(Statement, site->statement);
  Function *function = AT(Function, site->function);
  long allowance = (long)MAX(PER_TEST >> MIN(spent / RUN_LEVEL / 2, 30), LEAST_PER_TEST) * function->budget;
  int is_new = statement->seen_in != test_number;
  statement->seen_in = test_number;
  if (is_new ? spent_in_test < 4 * allowance : function->role == TEST && spent_in_test < allowance) renew_budget();
}
