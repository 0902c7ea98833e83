/*
 * Copies the bytes that each statement reads and writes into a mapped file, which outlasts a crash or a kill. The file
 * keeps the segments of the run's start, those in which some code first ran, and a ring of the latest.
 */
#include "machine.c"

enum site_kind { RULE, STATEMENT, PAUSE, PROGRAM, SECTION, PARAGRAPH, RESUME, LEAVE, INITIAL };

struct site {
  int kind, id;
  /* Of a call: its function, and that of its section. Of a statement: 1 if it may free storage. */
  int function, section;
  /* The words of code to run now. As many as `after` follow them, for when the statement has ended. */
  int before, after, code[];
};

#define FUNCTIONS 262144
#define SEGMENT_WORDS 4096
#define SNAPSHOT_FRAMES 64
#define COLD_RUNS 2

struct segment {
  int sequence, used, words[SEGMENT_WORDS - 2];
};

struct log {
  int pid, has_ended, is_full, segments;
  int64_t started_at, steps;
  int unused[PAGE / 4 - 8];
  uint32_t calls[FUNCTIONS];
  struct segment all[];
};

/* A program, a section or a paragraph that is under way. */
struct frame {
  const struct debugmcp_scope *scope;
  const void *perform;
  int kind, id, function, statement;
  uint32_t serial;
  /* Its statement, until what that wrote is logged, and the newest call when it began. */
  const struct site *pending;
  uint32_t pending_since;
  size_t first_target;
};

extern int cob_sys_error_proc(const void *, const void *) __attribute__((weak));

static struct log *log_file;
static char log_path[1100];
static int has_failed, budget, cold_left, sequence, is_cold, ring_at;
static struct segment *segment, **ring;
static struct frame *frames;
static struct capture *targets;
static unsigned char *runs;
static size_t frame_count, frame_room, target_count, target_room, run_room;
static uint32_t serial;

/* Makes room for `wanted` elements. New ones are zero. */
static int grow(void *list, size_t *room, size_t wanted, size_t size) {
  if (wanted <= *room) return 1;
  char *larger = realloc(*(void **)list, 2 * wanted * size);
  if (!larger) return !(has_failed = 1);
  memset(larger + *room * size, 0, (2 * wanted - *room) * size);
  *(void **)list = larger;
  *room = 2 * wanted;
  return 1;
}

/* A write to a page that a full disk cannot hold would be a signal. The program is left no descriptor of ours. */
static int allocate(const void *start, size_t size) {
  int file = open(log_path, O_RDWR | O_CLOEXEC);
  int is_done = file >= 0 && !posix_fallocate(file, (const char *)start - (char *)log_file, (off_t)size);
  if (file >= 0) close(file);
  return is_done;
}

static void next_segment(void) {
  if (segment && (sequence <= budget || (is_cold && cold_left-- > 0))) ring[ring_at] = NULL;
  else ring_at = (ring_at + 1) % (2 * budget);
  if (!ring[ring_at]) {
    struct segment *fresh = log_file->all + log_file->segments;
    if (log_file->segments % 8 == 0 && !allocate(fresh, 8 * sizeof *fresh)) {
      has_failed = log_file->is_full = 1;
      return;
    }
    ring[ring_at] = fresh;
    log_file->segments++;
  }
  segment = ring[ring_at];
  __atomic_store_n(&segment->used, 0, __ATOMIC_RELEASE);
  __atomic_store_n(&segment->sequence, ++sequence, __ATOMIC_RELEASE);
  is_cold = 0;

  /* A reader may start here. */
  size_t count = frame_count < SNAPSHOT_FRAMES ? frame_count : SNAPSHOT_FRAMES;
  int *to = segment->words;
  *to++ = STACK | (int)count << 8;
  *to++ = (int)frame_count;
  for (struct frame *each = frames + frame_count - count; each < frames + frame_count; each++)
    *to++ = each->id, *to++ = (int)each->serial, *to++ = each->statement;
  __atomic_store_n(&segment->used, (int)(to - segment->words), __ATOMIC_RELEASE);
}

static int *reserve(int words) {
  if (!has_failed && segment->used + words > SEGMENT_WORDS - 2) next_segment();
  return has_failed ? NULL : segment->words + segment->used;
}

static void commit(int words) { __atomic_store_n(&segment->used, segment->used + words, __ATOMIC_RELEASE); }

static void put(const int *words, int count) {
  int *to = reserve(count);
  if (to) memcpy(to, words, 4 * (size_t)count), commit(count);
}

static int log_value(const struct capture *each) {
  int lead, count = measure(each, &lead), *to = count < 0 ? NULL : reserve(words_for(count));
  if (to) write_value(to, each, count, lead), commit(words_for(count));
  return to != NULL;
}

static int keep_target(const struct capture *each) {
  if (!grow(&targets, &target_room, target_count + 1, sizeof *targets)) return 0;
  targets[target_count++] = *each;
  return 1;
}

static int on_error(char *message) {
  int words[256] = {0};
  size_t length = message ? strnlen(message, sizeof words - 4) : 0;
  words[0] = FAILURE | (int)length << 8;
  if (message) memcpy(words + 1, message, length);
  if (log_file) put(words, 1 + ((int)length + 3) / 4), is_cold = 1;
  /* libcob goes on to print it. */
  return 1;
}

static void __attribute__((destructor)) on_end(void) {
  if (log_file) log_file->has_ended = 1;
}

/* A forked child starts a file of its own. */
static void on_recorded_fork(void) { log_file = NULL; }

static void open_log(const struct debugmcp_plan *plan) {
  static const unsigned char install = 0;
  static int (*const handler)(char *) = on_error;
  struct timespec now;
  if (!budget) {
    pthread_atfork(NULL, NULL, on_recorded_fork);
    if (cob_sys_error_proc) cob_sys_error_proc(&install, &handler);
  }
  clock_gettime(CLOCK_REALTIME, &now);
  snprintf(log_path, sizeof log_path, "%s/%d-%ld.cobol", plan->log, getpid(), now.tv_nsec);
  budget = plan->budget, cold_left = 2 * budget, sequence = 0, segment = NULL;
  ring = calloc(2 * (size_t)budget, sizeof *ring);
  if (runs) memset(runs, 0, run_room);

  int file = open(log_path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  size_t size = sizeof *log_file + (5 * (size_t)budget + 16) * sizeof *segment;
  int has_room = ring && file >= 0 && !posix_fallocate(file, 0, PAGE);
  void *mapped = has_room ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  if (file >= 0) close(file);
  if ((has_failed = mapped == MAP_FAILED)) return;
  log_file = mapped;
  log_file->pid = getpid();
  log_file->started_at = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
  next_segment();
}

static void run_all(const struct debugmcp_scope *scope, const int *code, int words) {
  struct machine machine = {scope, log_value, keep_target, 0};
  for (const int *end = code + words; code < end; code += 1 + *code) run(&machine, code);
}

static struct frame *top_of(const struct debugmcp_scope *scope) {
  return frame_count && frames[frame_count - 1].scope == scope ? frames + frame_count - 1 : NULL;
}

static void end_statement(struct frame *frame) {
  const struct site *site = frame ? frame->pending : NULL;
  if (!site) return;
  frame->pending = NULL;
  /* A program that is recorded would have told of its own FREE. */
  if (site->function && frame->pending_since == serial) forget_pages();
  for (size_t at = frame->first_target; at < target_count; at++) log_value(targets + at);
  target_count = frame->first_target;
  run_all(frame->scope, site->code + site->before, site->after);
}

static void begin_statement(struct frame *frame, const struct site *site) {
  if (!frame) return;
  put((int[]){STEP, site->id}, 2);
  log_file->steps++;
  frame->statement = site->id, frame->pending = site, frame->pending_since = serial;
  run_all(frame->scope, site->code, site->before);
}

static void begin_call(const struct debugmcp_scope *scope, const struct site *site, int is_first) {
  uint32_t *count = log_file->calls + site->function % FUNCTIONS;
  if (!grow(&frames, &frame_room, frame_count + 1, sizeof *frames)) return;
  if (is_first && !allocate(count, sizeof *count)) has_failed = log_file->is_full = 1;
  if (has_failed) return;
  put((int[]){CALL, site->id, (int)++serial, (int)++*count}, 4);
  frames[frame_count++] = (struct frame){.scope = scope, .perform = *(void **)scope->perform, .kind = site->kind,
                                         .id = site->id, .function = site->function, .serial = serial,
                                         .first_target = target_count};
  run_all(scope, site->code, site->before);
}

static void end_call(void) {
  put((int[]){RETURN}, 1);
  target_count = frames[--frame_count].first_target;
}

/* Whether a section or a paragraph is over by the time that its program reaches a site. */
static int is_over(const struct frame *frame, const struct site *site) {
  const void *perform = *(void **)frame->scope->perform;
  if (frame->kind == PROGRAM) return 0;
  if (site->kind == LEAVE || frame->perform > perform) return 1;
  if (site->kind == RESUME || frame->perform < perform) return 0;
  return site->kind == SECTION || frame->kind == PARAGRAPH || frame->function != site->section;
}

static void record(const struct debugmcp_plan *plan, const struct debugmcp_scope *scope, const struct site *site) {
  if (!log_file && !has_failed) open_log(plan);
  if (has_failed || !grow(&runs, &run_room, (size_t)site->id + 1, 1)) return;
  int earlier = runs[site->id], kind = site->kind;
  if (earlier < COLD_RUNS) runs[site->id]++, is_cold = 1;

  if (kind == INITIAL || kind == PROGRAM) begin_call(scope, site, !earlier);
  else end_statement(top_of(scope));
  if (kind == INITIAL && top_of(scope)) end_call();
  if (kind == SECTION || kind == PARAGRAPH || kind == RESUME || kind == LEAVE)
    while (top_of(scope) && is_over(top_of(scope), site)) end_call();
  if (kind == SECTION || kind == PARAGRAPH) begin_call(scope, site, !earlier);
  if (kind == STATEMENT || kind == LEAVE) begin_statement(top_of(scope), site);
  if (kind == LEAVE && top_of(scope)) end_call();
  if (earlier < COLD_RUNS) is_cold = 1;
}
