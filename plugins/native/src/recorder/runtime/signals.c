#include "recorder.h"
/* The handler, and the wrappers that keep the program from seeing it, replacing it or blocking its signal. */
#include <linux/futex.h>

enum { STACK_BYTES = 1 << 18 };
static const word TRAP_BIT = 1 << (SIGTRAP - 1);
static const word TAKEN = 1 << (SIGILL - 1) | 1 << (SIGTRAP - 1) | 1 << (SIGABRT - 1) | 1 << (SIGBUS - 1) | 1 << (SIGFPE - 1) |
                          1 << (SIGSEGV - 1) | 1 << (SIGURG - 1);
/* What the program has asked for, for each signal that we have taken. */
static struct sigaction wanted[32];
/* A fork finds this page empty. */
static struct { int lock, pid; } *process;
static char *own_stack;
static __thread Thread *self __attribute__((tls_model("initial-exec")));
static __thread int holds_lock __attribute__((tls_model("initial-exec")));
Thread *threads;

enum { SIGACTION, SIGPROCMASK, SIGMASK, SIGSUSPEND, PSELECT, PPOLL, EPOLL_PWAIT, EXIT, EXECVE, DETOUR_COUNT };
static long (*originals[DETOUR_COUNT])(word, word, word, word, word, word);

static void lock(void) {
  int free = 0;
  if (!__atomic_compare_exchange_n(&process->lock, &free, 1, 0, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
    while (__atomic_exchange_n(&process->lock, 2, __ATOMIC_ACQUIRE)) KERNEL(futex, &process->lock, FUTEX_WAIT_PRIVATE, 2);
  holds_lock = 1;
}

static void unlock(void) {
  holds_lock = 0;
  if (__atomic_exchange_n(&process->lock, 0, __ATOMIC_RELEASE) == 2) KERNEL(futex, &process->lock, FUTEX_WAKE_PRIVATE, 1);
}

/* The stack that a signal arrives on may be small. */
void call_on_stack(void *argument, void (*function)(void *), char *top);
__asm__(".pushsection .text\n.hidden call_on_stack\n.globl call_on_stack\ncall_on_stack:\n.cfi_startproc\n"
        "push %rbp\n.cfi_def_cfa_offset 16\n.cfi_offset %rbp, -16\nmov %rsp, %rbp\n.cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp\ncall *%rsi\nleave\n.cfi_def_cfa %rsp, 8\nret\n.cfi_endproc\n.popsection");

/* Signals get a stack of their own, so that they leave the program's as it is. A thread that has ended gives up its record. */
static Thread *adopt_thread(stack_t *restored) {
  Thread *thread = threads;
  while (thread && thread->tid && KERNEL(tgkill, process->pid, thread->tid, 0) == 0) thread = thread->next;
  if (thread) leave_frames(thread, ~(word)0);
  else if ((thread = allocate(sizeof *thread + STACK_BYTES))) thread->next = threads, threads = thread;
  else return NULL;
  thread->tid = (int)KERNEL(gettid, 0);
  thread->test = thread->is_watching = thread->has_reported = thread->thrown.is_unwinding = thread->thrown.is_fresh = 0;
  thread->assertion = 0;
  if (restored->ss_flags & SS_DISABLE) KERNEL(sigaltstack, (*restored = (stack_t){thread + 1, 0, STACK_BYTES}, restored), 0);
  return thread;
}

static void begin_fork(void) {
  process->pid = (int)KERNEL(getpid, 0);
  forget_output();
  forget_tests();
  for (Thread *each = threads; each; each = each->next) {
    while (each->depth) AT(Function, each->frames[--each->depth].site->function)->open--;
    each->tid = each == self ? process->pid : 0;
    each->test = each->is_watching = 0;
  }
  begin_test_budget();
}

typedef struct { siginfo_t *info; ucontext_t *context; int is_ours; } Signal;

static void on_trap(Site *site, ucontext_t *context) {
  static const int order[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
                              REG_R8, REG_R9, REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  Registers registers;
  for (int i = 0; i < 16; i++) registers.value[i] = (word)context->uc_mcontext.gregs[order[i]];
  registers.value[IMAGE] = image_of(site)->base;
  registers.known = 0xffff | 1 << IMAGE;
  count_trap();
  check_watch(self, 0);
  if (site->probe) on_probe(self, site, &registers);
  if (site->function) on_site(self, site, &registers, context);
}

static void handle(void *given) {
  Signal *signal = given;
  siginfo_t *info = signal->info;
  greg_t *pc = &signal->context->uc_mcontext.gregs[REG_RIP], resume = *pc;
  if (!process->pid) begin_fork();
  if (!self) self = adopt_thread(&signal->context->uc_stack);
  forget_memory(process->pid);
  Site *site = info->si_signo == SIGTRAP && info->si_code == SI_KERNEL ? site_before((word)*pc - 1) : NULL;
  if (site && image_of(site)->base + (word)site->address == (word)*pc - 1) {
    --*pc;
    resume = (greg_t)(image_of(site)->stubs + (word)site->stub);
    if (self) on_trap(site, signal->context);
    signal->is_ours = 1;
  } else {
    /* An unwinder knows nothing of our copy of an instruction. */
    if ((site = site_of_stub((word)*pc))) *pc = (greg_t)(image_of(site)->base + (word)site->address);
    void (*handler)(int) = wanted[info->si_signo].sa_handler;
    int is_fault = info->si_code > 0;
    if ((signal->is_ours = info->si_signo == SIGTRAP && info->si_code == TRAP_HWBKPT)) {
      /* It comes after the instruction. */
      *pc -= !site;
      if (self) check_watch(self, 1);
    } else if (info->si_signo == SIGURG) {
      if (self && written && info->si_code == SI_USER && info->si_pid != process->pid) begin_test_budget(), catch_up_with_stack(self);
    } else {
      if (self && (handler != SIG_IGN || is_fault)) on_fatal_signal(self, info, (word)signal->context->uc_mcontext.gregs[REG_RSP], handler == SIG_DFL || handler == SIG_IGN);
      if (is_fault) resume = *pc;
    }
  }
  *pc = resume;
  if (self) keep_watching(self);
}

/* Does what the kernel would have done. */
static void pass_on(int number, siginfo_t *info, ucontext_t *context) {
  struct sigaction *action = &wanted[number];
  void (*handler)(int, siginfo_t *, void *) = action->sa_sigaction;
  if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
    if (number == SIGURG || (action->sa_handler == SIG_IGN && info->si_code <= 0)) return;
    word none[4] = {0};
    KERNEL(rt_sigaction, number, none, 0, 8);
    KERNEL(rt_tgsigqueueinfo, KERNEL(getpid, 0), KERNEL(gettid, 0), number, info);
    return;
  }
  word mask = context->uc_sigmask.__val[0] | action->sa_mask.__val[0] | (action->sa_flags & SA_NODEFER ? 0 : 1u << (number - 1));
  mask &= ~TRAP_BIT;
  if (action->sa_flags & SA_RESETHAND) action->sa_handler = SIG_DFL;
  KERNEL(rt_sigprocmask, SIG_SETMASK, &mask, 0, 8);
  handler(number, info, context);
}

static void on_signal(int number, siginfo_t *info, void *context) {
  if (holds_lock && is_unwinding) __builtin_longjmp(recovery, 1);
  Signal signal = {info, context, 0};
  int saved = errno;
  lock();
  call_on_stack(&signal, handle, own_stack + STACK_BYTES);
  unlock();
  errno = saved;
  if (!signal.is_ours) pass_on(number, info, context);
}

/* A child of vfork shares our memory, and must leave it alone. */
static int is_own_memory(void) { return !process->pid || process->pid == KERNEL(getpid, 0); }

static long install(int number, int flags) {
  struct sigaction ours;
  ours.sa_sigaction = on_signal;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK | flags;
  ours.sa_mask.__val[0] = ~(word)0;
  return originals[SIGACTION]((word)number, (word)&ours, 0, 0, 0, 0);
}

static long wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  struct sigaction given;
  if (action) copy(&given, action, sizeof given);
  if (number < 1 || number > 31 || !(TAKEN >> (number - 1) & 1)) {
    given.sa_mask.__val[0] &= ~TRAP_BIT;
    return originals[SIGACTION]((word)number, action ? (word)&given : 0, (word)old, 0, 0, 0);
  }
  if (old) copy(old, &wanted[number], sizeof *old);
  if (!action || !is_own_memory()) return 0;
  copy(&wanted[number], &given, sizeof given);
  return install(number, given.sa_handler == SIG_DFL || given.sa_handler == SIG_IGN ? SA_RESTART : given.sa_flags & SA_RESTART);
}

/* The kernel kills a thread that traps while the signal is blocked. */
#define UNBLOCKING(kind, mask, blocks)                                        \
  static long wrap_##kind(word a, word b, word c, word d, word e, word f) {   \
    sigset_t set;                                                             \
    if (mask && (blocks)) {                                                   \
      copy(&set, (void *)mask, sizeof(word));                                 \
      set.__val[0] &= ~TRAP_BIT;                                              \
      mask = (word)&set;                                                      \
    }                                                                         \
    return originals[kind](a, b, c, d, e, f);                                 \
  }
UNBLOCKING(SIGPROCMASK, b, (int)a != SIG_UNBLOCK)
UNBLOCKING(SIGMASK, b, (int)a != SIG_UNBLOCK)
UNBLOCKING(SIGSUSPEND, a, 1)
UNBLOCKING(PSELECT, f, 1)
UNBLOCKING(PPOLL, d, 1)
UNBLOCKING(EPOLL_PWAIT, e, 1)

static void finish(void *is_failure) { end_process(is_failure != NULL); }

static void leave(int is_failure) {
  word all = ~(word)0, saved;
  if (process->pid != KERNEL(getpid, 0)) return;
  KERNEL(rt_sigprocmask, SIG_SETMASK, &all, &saved, 8);
  lock();
  call_on_stack(is_failure ? own_stack : NULL, finish, own_stack + STACK_BYTES);
  unlock();
  KERNEL(rt_sigprocmask, SIG_SETMASK, &saved, 0, 8);
}

static long wrap_exit(int status) { return leave(status), originals[EXIT]((word)status, 0, 0, 0, 0, 0); }
static long wrap_execve(word path, word argv, word env) { return leave(0), originals[EXECVE](path, argv, env, 0, 0, 0); }

void *wrapper_of(int kind, void *original) {
  static void *const wrappers[] = {wrap_sigaction, wrap_SIGPROCMASK, wrap_SIGMASK, wrap_SIGSUSPEND, wrap_PSELECT,
                                   wrap_PPOLL, wrap_EPOLL_PWAIT, wrap_exit, wrap_execve};
  originals[kind] = original;
  return wrappers[kind];
}

/* Returns whether there is room for it. */
int prepare_signals(void) {
  process = allocate(sizeof *process);
  own_stack = allocate(STACK_BYTES);
  if (!process || !own_stack || !originals[SIGACTION] || KERNEL(madvise, process, sizeof *process, MADV_WIPEONFORK)) return 0;
  forget_memory(process->pid = (int)KERNEL(getpid, 0));
  return 1;
}

void take_signals(void) {
  stack_t stack;
  KERNEL(sigaltstack, 0, &stack);
  self = adopt_thread(&stack);
  for (int number = 1; number < 32; number++) {
    if (!(TAKEN >> (number - 1) & 1)) continue;
    originals[SIGACTION]((word)number, 0, (word)&wanted[number], 0, 0, 0);
    install(number, SA_RESTART);
  }
  KERNEL(rt_sigprocmask, SIG_UNBLOCK, &TRAP_BIT, 0, 8);
}
