#include "recorder.h"
/* Tells of each write to one value, by the processor's debug registers. */
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>

enum { REGISTER_COUNT = 4, COMPARED = 512, CALLERS = 4, KEPT_BYTES = 1 << 14 };
/* The value itself, and what it points to. A range with no shape is a text. */
static struct { Place place; word address, size; Shape *shape; char bytes[COMPARED]; } ranges[2];
static int range_count, version;

void configure_watch(const char *storage) {
  Shape *shape = AT(Shape, read_number(&storage));
  for (; *storage && range_count < 2; range_count++) {
    __typeof__(*ranges) *range = &ranges[range_count];
    range->place.space = read_number(&storage);
    int is_negative = *storage == '-';
    storage += is_negative;
    range->place.offset = (long)read_number(&storage) * (is_negative ? -1 : 1);
    range->shape = !range_count ? shape : shape->item ? AT(Shape, shape->item) : NULL;
    range->size = range->shape ? (word)MIN(range->shape->size, COMPARED) : 16;
  }
}

/* The run has come to where a space's addresses are known. */
void watch_space(word space, word start) {
  for (int i = 0; i < range_count; i++) {
    if (ranges[i].place.space != space) continue;
    ranges[i].address = start + (word)ranges[i].place.offset;
    peek(ranges[i].bytes, ranges[i].address, ranges[i].size);
    version++;
  }
}

static long set_registers(int tid) {
  word control = 0;
  long failure = KERNEL(ptrace, PTRACE_SEIZE, tid);
  if (failure) return failure;
  KERNEL(ptrace, PTRACE_INTERRUPT, tid);
  int status = 0, used = 0;
  KERNEL(wait4, tid, &status, __WALL);
  failure = KERNEL(ptrace, PTRACE_POKEUSER, tid, offsetof(struct user, u_debugreg[7]), 0);
  for (int i = 0; i < range_count; i++) {
    for (word at = ranges[i].address, end = at + ranges[i].size, size; at && at < end && used < REGISTER_COUNT; at += size, used++) {
      for (size = 8; at % size || at + size > end;) size /= 2;
      failure |= KERNEL(ptrace, PTRACE_POKEUSER, tid, offsetof(struct user, u_debugreg) + 8 * (word)used, at);
      control |= (word)1 << 2 * used | (word)(size == 8 ? 9 : size == 4 ? 13 : size == 2 ? 5 : 1) << (16 + 4 * used);
    }
  }
  failure |= KERNEL(ptrace, PTRACE_POKEUSER, tid, offsetof(struct user, u_debugreg[7]), control);
  KERNEL(ptrace, PTRACE_DETACH, tid, 0, status >> 16 ? 0 : WSTOPSIG(status));
  return failure;
}

/* Only a tracer can set the registers, and they outlast it. It is a copy of us, whose end sends no signal. */
static void arm(Thread *self) {
  static int has_failed;
  int status = 0;
  if (has_failed) return;
  KERNEL(prctl, PR_SET_PTRACER, KERNEL(getpid, 0));
  long helper = KERNEL(clone, 0);
  for (Thread *each = threads; each; each = each->next) {
    int is_ours = !helper && each->is_watching != version && !KERNEL(tgkill, KERNEL(getppid, 0), each->tid, 0);
    if (is_ours && set_registers(each->tid) && each == self) status = 1;
    each->is_watching = version;
  }
  if (!helper) KERNEL(exit_group, status);
  if (helper > 0) KERNEL(wait4, helper, &status, __WALL);
  KERNEL(prctl, PR_SET_PTRACER, 0);
  if ((has_failed = helper < 0 || status)) notice("No hardware watchpoint could be set, so a write is known only to the nearest recorded line");
}

static void add_frame(Unwound *frame) {
  Function *function = AT(Function, frame->site->function);
  add_member("[", AT(Declared, function->declared)->id);
  add_member(",", frame->site->statement ? AT(Statement, frame->site->statement)->id : 0);
  add(&line, "]");
}

static void tell_store(Thread *thread, int index, int is_exact) {
  static Unwound frames[CALLERS];
  static struct { word pc; size_t first, start, end; } last;
  int count = is_exact ? unwind(frames, CALLERS) : 0;
  for (int i = 0; i < count; i++) declare(AT(Function, frames[i].site->function));
  /* Of a loop's writes, the last is enough. */
  if (count && last.pc == frames->pc && last.end == written) rewind_to(last.start);
  else if (last.end != written) last.first = written;
  else if (written - last.first > KEPT_BYTES) rewind_to(last.first);
  last.start = written;
  last.pc = count ? frames->pc : 0;
  Frame *top = thread->depth ? &thread->frames[thread->depth - 1] : NULL;
  begin("[\"stored\",{\"value\":");
  add_json(ranges[index].shape ? preview(ranges[index].shape, ranges[index].address) : preview_string(ranges[index].address));
  if (top && (!count || top->cfa == frames->registers.value[CFA])) add_member(",\"call\":", top->id);
  add(&line, is_exact ? ",\"stack\":[" : ",\"isNear\":true,\"stack\":[");
  for (int i = 0; i < count; i++) add(&line, i ? "," : ""), add_frame(&frames[i]);
  add(&line, "],\"pairs\":[");
  size_t start = line.length;
  if (count) add_pairs(thread, frames->site->reads, &frames->registers);
  /* Each pair comes with a comma before it. */
  if (line.length > start) line.bytes[start] = ' ';
  commit("]}]");
  last.end = written;
}

/* At every trap. That finds what the registers miss: a write by the kernel, or beyond the bytes that they cover. */
void check_watch(Thread *thread, int is_hit) {
  for (int i = 0; i < range_count; i++) {
    char bytes[COMPARED];
    int has_changed = 0, is_live = ranges[i].place.space % 2 == 0;
    if (!ranges[i].address) continue;
    for (Thread *each = threads; each && !is_live; each = each->next)
      for (int depth = 0; depth < each->depth; depth++) is_live |= 2 * (word)each->frames[depth].id + 1 == ranges[i].place.space;
    if (!is_live) ranges[i].address = 0, version++;
    if (!is_live || !peek(bytes, ranges[i].address, ranges[i].size)) continue;
    for (word at = 0; at < ranges[i].size; at++) has_changed |= bytes[at] != ranges[i].bytes[at];
    copy(ranges[i].bytes, bytes, ranges[i].size);
    if (has_changed || (is_hit && range_count == 1)) tell_store(thread, i, is_hit);
  }
}

void keep_watching(Thread *thread) {
  if (thread->is_watching != version) arm(thread);
}
