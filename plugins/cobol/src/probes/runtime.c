/* The library that a probe loads when it is first armed. This part applies a breakpoint's rule. */
#include "recorder.c"

struct rule {
  /* `logs` is the form of its message, counted from 1. */
  int kind, slot, ignores_errors, logs;
  /* The condition, and then what a logpoint copies. */
  int code[];
};

#define RULES 4096
#define RING_WORDS 65536
#define HIT_WORDS 16384

/* Shared with the server, which reads it while the program runs. */
struct shared {
  /* Why the program is about to stop: the rule's slot counted from 1, negated if the server must judge the pass. */
  int verdict;
  int is_closed;
  /* Words of the ring, counted since the start. */
  uint32_t written, read;
  struct {
    int64_t passes, hits;
    /* Set by the server. `relation` is 0 where `count` is a period. */
    int64_t earlier_hits, count, relation;
  } tallies[RULES];
  int ring[RING_WORDS];
};

static struct shared *shared;
static int is_fork, hit[HIT_WORDS], hit_words;

/* The debugger follows the parent. */
static void on_debugged_fork(void) { is_fork = 1; }

static void open_shared(const struct debugmcp_plan *plan) {
  int file = open(plan->log, O_RDWR | O_CLOEXEC);
  void *mapped = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (file >= 0) close(file);
  if (mapped == MAP_FAILED) return;
  shared = mapped;
  is_fork = plan->owner != getpid();
  pthread_atfork(NULL, NULL, on_debugged_fork);
}

static int add_to_hit(const struct capture *each) {
  int lead, count = measure(each, &lead);
  if (count < each->size || hit_words + words_for(count) > HIT_WORDS) return 0;
  write_value(hit + hit_words, each, count, lead);
  hit_words += words_for(count);
  return 1;
}

static void send_hit(void) {
  uint32_t at = shared->written;
  while (at - __atomic_load_n(&shared->read, __ATOMIC_ACQUIRE) > (uint32_t)(RING_WORDS - hit_words)) {
    if (__atomic_load_n(&shared->is_closed, __ATOMIC_ACQUIRE)) return;
    usleep(500);
  }
  for (int i = 0; i < hit_words; i++) shared->ring[at++ % RING_WORDS] = hit[i];
  __atomic_store_n(&shared->written, at, __ATOMIC_RELEASE);
}

static int apply(const struct debugmcp_scope *scope, const struct rule *rule) {
  struct machine machine = {scope, add_to_hit, NULL, 0};
  __typeof__(&shared->tallies[0]) tally = shared->tallies + rule->slot;
  if (!run(&machine, rule->code) && !rule->ignores_errors) return -1;
  int holds = machine.result;
  int64_t next = tally->earlier_hits + tally->hits + 1, count = tally->count;
  int is_picked = holds && (tally->relation ? tally->relation >> ((next >= count) + (next > count)) & 1 : next % count == 0);
  if (is_picked && rule->logs) {
    hit_words = 2;
    if (!run(&machine, rule->code + 1 + *rule->code)) return -1;
    hit[0] = rule->logs, hit[1] = hit_words;
    send_hit();
  }
  tally->passes++;
  tally->hits += holds;
  return is_picked && !rule->logs;
}

/* Answers whether to stop. */
int debugmcp_runtime_pass(struct debugmcp_plan *plan, const struct debugmcp_scope *scope, int line) {
  int at = __atomic_load_n(plan->lines + line, __ATOMIC_ACQUIRE);
  const void *site = plan->lines + at;
  if (!at) return 0;
  if (plan->lines[at] != RULE) return record(plan, scope, site), 0;
  if (!shared) open_shared(plan);
  if (!shared || is_fork) return !shared;
  int verdict = apply(scope, site);
  if (verdict) shared->verdict = verdict * (((const struct rule *)site)->slot + 1);
  return verdict != 0;
}
