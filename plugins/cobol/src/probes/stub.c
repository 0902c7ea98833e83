/* Included by the C that cobc generates. A probe does nothing until the server arms its line in the unit's plan file. */

/* The server writes the plan, and reads the log. */
struct debugmcp_plan {
  /* The one process that it is for: 0 until one claims it, or -1 for all. */
  int owner;
  /* How many segments of its start a recording keeps. */
  int budget;
  char library[1020], log[1020];
  /* For each line of C, where its site is in this array, or 0. The sites follow. */
  int lines[];
};

struct debugmcp_variable {
  void *address;
  int is_pointer;
};

/* One call of a program. */
struct debugmcp_scope {
  const struct debugmcp_variable *statics, *locals;
  /* Its pointer into the stack of PERFORMs. */
  void *perform;
};

#ifndef DEBUGMCP_RUNTIME
/* No header is included, since a COBOL program may have the name of any C function. */
extern int debugmcp_c_open(const char *, int, ...) __asm__("open");
extern int debugmcp_c_close(int) __asm__("close");
extern int debugmcp_c_getpid(void) __asm__("getpid");
extern long debugmcp_c_lseek(int, long, int) __asm__("lseek");
extern void *debugmcp_c_mmap(void *, size_t, int, int, int, long) __asm__("mmap");
extern int debugmcp_c_munmap(void *, size_t) __asm__("munmap");
extern void *debugmcp_c_dlopen(const char *, int) __asm__("dlopen");
extern void *debugmcp_c_dlsym(void *, const char *) __asm__("dlsym");
extern int *debugmcp_c_errno(void) __asm__("__errno_location");

/* The server writes the build's folder over this, in its own copy of the binary. */
static volatile char debugmcp_folder[1024] = "debugmcp: the build's folder goes here";
static struct debugmcp_plan *debugmcp_plan;
static size_t debugmcp_size;
static volatile int *debugmcp_lines;
static int (*debugmcp_pass)(struct debugmcp_plan *, const struct debugmcp_scope *, int);

static void debugmcp_open(void) {
  char path[2048];
  int saved = *debugmcp_c_errno(), pid = debugmcp_c_getpid(), file = -1;
  debugmcp_size = 1;
  for (int shared = 0; shared < 2 && file < 0 && *debugmcp_folder == '/'; shared++) {
    __builtin_snprintf(path, sizeof path, "%s/%s.%d.plan", (char *)debugmcp_folder, __BASE_FILE__, shared ? 0 : pid);
    file = debugmcp_c_open(path, 2 /* O_RDWR */);
  }
  if (file >= 0) {
    size_t size = (size_t)debugmcp_c_lseek(file, 0, 2 /* SEEK_END */);
    struct debugmcp_plan *plan = debugmcp_c_mmap(0, size, 3 /* read, write */, 1 /* MAP_SHARED */, file, 0);
    debugmcp_c_close(file);
    if (plan != (void *)-1) {
      debugmcp_plan = plan;
      debugmcp_size = size;
      if (!plan->owner) plan->owner = pid;
      if (plan->owner == pid || plan->owner < 0) debugmcp_lines = plan->lines;
    }
  }
  *debugmcp_c_errno() = saved;
}

/* CANCEL may unload a module again and again. */
static void __attribute__((destructor)) debugmcp_close(void) {
  debugmcp_lines = 0;
  if (debugmcp_plan) debugmcp_c_munmap(debugmcp_plan, debugmcp_size);
}

/* The debugger has a breakpoint here while there are rules. */
static void __attribute__((noinline)) debugmcp_halt(void) { __asm__ volatile("nop"); }

static void debugmcp_probe(const struct debugmcp_scope *scope, int line) {
  int saved = *debugmcp_c_errno();
  if (!debugmcp_pass) {
    void *library = debugmcp_c_dlopen(debugmcp_plan->library, 2 /* RTLD_NOW */);
    if (library) *(void **)&debugmcp_pass = debugmcp_c_dlsym(library, "debugmcp_runtime_pass");
  }
  if (!debugmcp_pass || debugmcp_pass(debugmcp_plan, scope, line)) debugmcp_halt();
  *debugmcp_c_errno() = saved;
}

#define DEBUGMCP_VARIABLE(name) {(void *)&(name), __builtin_types_compatible_p(__typeof__(name), unsigned char *)},
#define DEBUGMCP_SCOPE(statics, locals)                                                    \
  static const struct debugmcp_variable debugmcp_statics[] = {statics{0, 0}};              \
  const struct debugmcp_variable debugmcp_locals[] = {locals{0, 0}};                       \
  const struct debugmcp_scope debugmcp_scope = {debugmcp_statics, debugmcp_locals, &frame_ptr}; \
  if (!debugmcp_size) debugmcp_open()
#define DEBUGMCP_PROBE \
  if (debugmcp_lines && debugmcp_lines[__LINE__]) debugmcp_probe(&debugmcp_scope, __LINE__)
#endif
