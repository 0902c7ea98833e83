/* The recorder inside a program. It puts a trap on each of the user's statements, and writes events from the handler. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>

typedef uintptr_t word;

/* The plan, as ../plan writes it. A reference is the index of a record, a text, or a list that starts with its length. */
typedef int32_t ref;
extern int32_t *plan;
#define AT(Record, reference) ((Record *)(plan + (reference)))
#define TEXT(reference) AT(const char, reference)
#define COUNT(list) plan[list]
#define ITEM(Record, list, index) AT(Record, plan[(list) + 1 + (index)])

/* The comments name a shape's numbers, which are offsets unless they say otherwise. */
enum {
  LABEL, SIGNED, UNSIGNED, BOOLEAN, CHARACTER, FLOAT, ENUM, ADDRESS,
  STRING,   /* whether it can be changed */
  POINTER,  /* the pointer, the value within its target */
  INNER,    /* the value */
  OPTIONAL, /* the flag */
  VARIANT,  /* the tag, the tag's size */
  VIEW,     /* the pointer, the length, whether that is an end pointer, the items within the target */
  PAIR, RECORD, TUPLE,
  ARRAY,    /* how many items */
  VECTOR,   /* as a view's */
  RING,     /* the pointer, the length, the head, the capacity */
  BLOCKS,   /* the first iterator, the last */
  TABLE,    /* the control bytes, the length, the mask */
  CHAIN,    /* the first node, the length, the item within a node */
  TREE,     /* as a chain's */
  BTREE,    /* the root, the length, the height, a node's length, a leaf's size */
};
typedef struct { int32_t kind, size; ref name, item, fields; int32_t rank, number[8]; } Shape;
/* `low` and `high` are a value's halves, or else a bit field's size and shift. */
typedef struct { ref name; int32_t offset; ref shape; int32_t has_value, low, high; } Field;

enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, CFA = 17, IMAGE };
enum { VALUE, IDENTITY, IF_CHANGED };
typedef struct { ref path; int32_t how; ref shape; int32_t first_scope, last_scope, base, count, offset[]; } Access;

typedef struct { int32_t id; ref text; int32_t written_in; } Declared;
typedef struct { int32_t id; ref writes; int32_t seen_in; } Statement;
enum { PLAIN, MAIN, TEST };
typedef struct {
  ref declared;
  int32_t start, end;
  ref result, pieces;
  int32_t role, budget;
  ref test;
  int32_t may_fail;
  ref args;
  int32_t is_optimized;
  /* Its calls under way, its sites that are off, and how often one went off. */
  int32_t open, off, turns;
} Function;

enum { ENTRY = 1, RETURN = 2, REPEATS = 4, LOOP_HEAD = 8, CLEAN_UP = 16 };
enum { ON, OFF, LENT };
enum {
  RAISE = 1, CATCH, ASSERT, SANITIZER, UNDEFINED_BEHAVIOR, RUST_TEST, RUST_RESULT, GOOGLE_TEST, GOOGLE_PART, END_OF_TEST,
  CATCH_RESULT, CATCH_SIDES, DOCTEST_LOG, DOCTEST_LOGGED, DOCTEST_MESSAGE, OPEN_LIBRARY, UNITY_TEST, UNITY_FAILURE,
};
typedef struct {
  int32_t address, stub, original, flags;
  ref function, statement, reads;
  int32_t scope, cfa_register, cfa_offset, probe;
  ref data;
  int32_t state, hits, epoch;
} Site;
typedef struct { int32_t kind, address, stub, original; } Detour;
typedef struct { ref sites; int32_t count; ref stubs; int32_t stub_bytes; ref fixups, detours; int32_t extent; } ImagePlan;
typedef struct { ref preamble, images; } Root;

typedef struct { ImagePlan *plan; Site *sites; word base, stubs; } Image;
enum { MAX_IMAGES = 256, MAX_WRITES = 12, MAX_FRAMES = 20000, MAX_UNWOUND = 64, MAX_TEXT = 4096 };
extern Image images[MAX_IMAGES];
extern int image_count;

/* `known` has a bit for each value. */
typedef struct { word value[IMAGE + 1]; uint32_t known; } Registers;

typedef struct {
  word cfa;
  long id;
  Site *site;
  Statement *statement;
  int turns, has_called;
  uint32_t hashes[MAX_WRITES];
} Frame;

typedef struct Thread {
  struct Thread *next;
  int tid, depth, is_watching;
  long test, last_root;
  word test_cfa, assertion;
  ref test_data;
  /* The latest exception. It is fresh until the thread takes another step. */
  struct { long id, call, newest_call; int is_unwinding, is_fresh, ends_test; char text[MAX_TEXT]; } thrown;
  int has_reported;
  Frame frames[MAX_FRAMES];
} Thread;
extern Thread *threads;

typedef struct { Site *site; word pc; Registers registers; } Unwound;

/* The C library is off limits in the handler, as a sanitizer would take our reads for the program's. */
long call_kernel(long number, long a, long b, long c, long d, long e, long f);
#define KERNEL(name, ...) KERNEL_(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define KERNEL_(n, a, b, c, d, e, f, ...) call_kernel(n, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define HAS_FAILED(result) ((word)(result) > (word)-4096)

/* memory.c */
void *allocate(size_t size);
void copy(void *to, const void *from, size_t size);
size_t length_of(const char *text);
const char *find(const char *text, const char *part);
word read_number(const char **text);
void forget_memory(int pid);
int peek(void *to, word address, size_t size);
word word_at(word address);
void add_space(word start, word size);
typedef struct { word space; long offset; } Place;
Place place_of(Thread *thread, word address);

/* output.c */
typedef struct { char *bytes; size_t length, room; } Buffer;
extern Buffer line;
extern int file_number, is_full;
extern size_t written;
void add(Buffer *buffer, const char *text);
void add_bytes(Buffer *buffer, const char *bytes, size_t count);
void add_number(Buffer *buffer, unsigned __int128 number);
void add_json(const char *text);
void add_member(const char *before, long number);
void configure_output(const char *folder, const char *header, size_t most);
void forget_output(void);
void begin(const char *start);
void commit(const char *end);
void write_text(const char *text);
void rewind_to(size_t offset);
void keep_only_coverage(size_t from, long test, long first_call);
void notice(const char *reason);
long now(void);

/* preview.c */
extern int (*format)(char *, size_t, const char *, ...);
extern double (*parse_float)(const char *, char **);
const char *preview(Shape *shape, word address);
const char *preview_string(word address);

/* budget.c */
extern long off_count;
Image *image_of(Site *site);
void set_state(Site *site, int state);
void set_function_state(Site *site, int flags, int from, int to);
int may_record(Site *site);
void count_trap(void);
void renew_budget(void);
void begin_test_budget(void);
void begin_statement_budget(Site *site);

/* trace.c */
extern long call_count;
void add_pairs(Thread *thread, ref accesses, Registers *registers);
void declare(Function *function);
void leave_frames(Thread *thread, word below);
void catch_up(Thread *thread, Unwound *frame);
void on_site(Thread *thread, Site *site, Registers *registers, ucontext_t *context);

/* stack.c */
extern void *recovery[5];
extern int is_unwinding;
Site *site_before(word address);
Site *statement_site(word address);
Site *site_of_stub(word address);
int unwind(Unwound *frames, int room);
void catch_up_with_stack(Thread *thread);

/* tests.c */
extern void (*get_undefined_behavior)(word *kind, word *message, word *file, unsigned *line, unsigned *column, word *address);
void forget_tests(void);
void enter_test_function(Thread *thread, Function *function);
void before_step(Thread *thread, Frame *frame);
void on_probe(Thread *thread, Site *site, Registers *registers);
void on_fatal_signal(Thread *thread, siginfo_t *info, word stack, int is_final);
void end_process(int is_failure);

/* watch.c */
void configure_watch(const char *storage);
void watch_space(word space, word start);
void check_watch(Thread *thread, int is_hit);
void keep_watching(Thread *thread);

/* signals.c */
void *wrapper_of(int kind, void *original);
int prepare_signals(void);
void take_signals(void);
