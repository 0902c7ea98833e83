#include "recorder.h"
/* From an address to a site, and the real stack, for when the recorded one may be behind. */
#include <unwind.h>

enum { MAX_STEPS = 2000 };
void *recovery[5];
int is_unwinding;

static Site *search(Image *image, size_t member, word value) {
  int low = 0, high = image->plan->count;
  while (low < high) {
    int middle = (low + high) / 2;
    if ((word)*(int32_t *)((char *)&image->sites[middle] + member) <= value) low = middle + 1;
    else high = middle;
  }
  return low ? &image->sites[low - 1] : NULL;
}

/* The last one at or before an address. */
Site *site_before(word address) {
  for (Image *image = images; image < images + image_count; image++) {
    Site *sites = image->sites;
    word offset = address - image->base;
    if (image->plan->count && offset >= (word)sites->address && offset < (word)image->plan->extent)
      return search(image, offsetof(Site, address), offset);
  }
  return NULL;
}

Site *site_of_stub(word address) {
  for (Image *image = images; image < images + image_count; image++)
    if (address - image->stubs < (word)image->plan->stub_bytes) return search(image, offsetof(Site, stub), address - image->stubs);
  return NULL;
}

/* Where the statement at an address began, or else its function. Nothing outside the user's code. */
Site *statement_site(word address) {
  Site *site = site_before(address);
  if (!site || !site->function || address - image_of(site)->base >= (word)AT(Function, site->function)->end) return NULL;
  while (!site->statement && !(site->flags & ENTRY) && site > image_of(site)->sites && site[-1].function == site->function) site--;
  return site;
}

static struct { Unwound *frames; int count, room, steps, needs_cfa; } walk;

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *unused) {
  (void)unused;
  int is_exact = 0;
  word pc = _Unwind_GetIPInfo(context, &is_exact), stack = _Unwind_GetCFA(context);
  /* This frame's stack pointer is the frame address of the one that it called. */
  if (walk.needs_cfa) walk.frames[walk.count++].registers.value[CFA] = stack;
  if (walk.count == walk.room || ++walk.steps > MAX_STEPS) return _URC_END_OF_STACK;
  Unwound *frame = &walk.frames[walk.count];
  frame->site = statement_site(frame->pc = pc - !is_exact);
  if (!(walk.needs_cfa = frame->site != NULL)) return _URC_NO_REASON;
  Registers *registers = &frame->registers;
  registers->known = 1 << CFA | 1 << IMAGE | 1 << RBP | 1 << RSP;
  registers->value[IMAGE] = image_of(frame->site)->base;
  registers->value[RSP] = stack;
  registers->value[RBP] = _Unwind_GetGR(context, RBP);
  /* Optimised code may have put something else in a register since its statement began. */
  if (AT(Function, frame->site->function)->is_optimized) registers->known = 1 << CFA | 1 << IMAGE;
  return _URC_NO_REASON;
}

/* The user's frames, innermost first. A smashed stack makes the unwinder fault, and the handler then jumps back here. */
int unwind(Unwound *frames, int room) {
  static stack_t none = {.ss_flags = SS_DISABLE}, saved;
  static word faults = 1 << (SIGSEGV - 1) | 1 << (SIGBUS - 1), all = ~(word)0;
  walk = (__typeof__(walk)){frames, 0, room, 0, 0};
  /* The frame of the signal that is being handled lies where another's would go. */
  KERNEL(sigaltstack, &none, &saved);
  is_unwinding = 1;
  KERNEL(rt_sigprocmask, SIG_UNBLOCK, &faults, 0, 8);
  if (!__builtin_setjmp(recovery)) _Unwind_Backtrace(visit, NULL);
  KERNEL(rt_sigprocmask, SIG_SETMASK, &all, 0, 8);
  is_unwinding = 0;
  KERNEL(sigaltstack, &saved, 0);
  return walk.count;
}

void catch_up_with_stack(Thread *thread) {
  static Unwound frames[MAX_UNWOUND];
  int count = unwind(frames, MAX_UNWOUND);
  if (count) leave_frames(thread, frames->registers.value[CFA]);
  while (count) catch_up(thread, &frames[--count]);
}
