#include "recorder.h"
/* Tests, exceptions and failures. The offsets are those of libstdc++ and of each framework's own records. */

/* Beyond this size of file, a test that passes keeps only which statements it ran. */
enum { WHOLE_TESTS = 24 << 20, CAUGHT_UP_THROWS = 200 };
enum { PASSED, FAILED, SKIPPED };
static long test_count, exception_count, throws_in_test;
static int open_tests, has_trimmed;
/* The newest test. `function` is set if only the next one's start tells of its end. */
static struct { long id, first_call; size_t offset; int outcome; Function *function; } current;

typedef struct { int is_set; long test, call, exception; char text[MAX_TEXT], actual[MAX_TEXT], expected[MAX_TEXT]; } Failure;
/* Catch2 works out the two sides after it tells of a failure. A signal is no failure if the program goes on. */
static Failure failure, crash;

static Buffer fill(char *bytes) {
  *bytes = 0;
  return (Buffer){bytes, 0, MAX_TEXT};
}

static void add_memory(Buffer *buffer, word address, word length) {
  char byte;
  for (word i = 0; i < MIN(length, MAX_TEXT) && peek(&byte, address + i, 1) && byte; i++) add_bytes(buffer, &byte, 1);
}

static void add_c_string(Buffer *buffer, word address) { add_memory(buffer, address, MAX_TEXT); }
/* Of a std::string, or of a pointer and a length. */
static void add_string(Buffer *buffer, word address) { add_memory(buffer, word_at(address), word_at(address + 8)); }

static long call_of(Thread *thread) { return thread->depth ? thread->frames[thread->depth - 1].id : 0; }

static void tell(Failure *told) {
  if (!told->is_set) return;
  told->is_set = 0;
  begin("[\"failure\",{\"text\":");
  add_json(told->text);
  if (told->test) add_member(",\"test\":", told->test);
  if (told->call) add_member(",\"call\":", told->call);
  if (told->exception) add_member(",\"exception\":", told->exception);
  if (*told->actual && *told->expected) add(&line, ",\"actual\":"), add_json(told->actual), add(&line, ",\"expected\":"), add_json(told->expected);
  commit("}]");
}

/* Returns its text to fill. If an exception has just ended the test, the failure is where that was thrown. */
static Buffer prepare(Failure *next, Thread *thread, int may_be_thrown) {
  tell(&failure);
  int is_thrown = may_be_thrown && thread->thrown.is_fresh && thread->thrown.call > call_of(thread);
  if (!is_thrown) catch_up_with_stack(thread);
  next->is_set = 1;
  next->test = thread->test ? thread->test : current.id;
  next->call = is_thrown ? thread->thrown.call : call_of(thread);
  next->exception = is_thrown ? thread->thrown.id : 0;
  *next->actual = *next->expected = 0;
  return fill(next->text);
}

static Buffer fail_test(Thread *thread) {
  if (!current.function || !current.function->may_fail) current.outcome = FAILED;
  return prepare(&failure, thread, 1);
}

/* Copies from after a label to a mark, or to the end. Returns where that was. */
static const char *take_side(char *side, const char *text, const char *label, const char *mark) {
  const char *start = text ? find(text, label) : NULL, *end = start ? find(start += length_of(label), mark) : NULL;
  Buffer buffer = fill(side);
  if (start) add_bytes(&buffer, start, end ? (size_t)(end - start) : length_of(start));
  return end;
}

static void end_test(long id, int outcome) {
  static const char *const outcomes[] = {",\"passed\"]", ",\"failed\"]", ",\"skipped\"]"};
  tell(&failure);
  int is_settled = id == current.id && open_tests == 1 && outcome == PASSED && written > WHOLE_TESTS;
  for (Thread *each = threads; each; each = each->next) is_settled &= call_of(each) < current.first_call;
  if (is_settled) keep_only_coverage(current.offset, id, current.first_call);
  if (is_settled && !has_trimmed++) notice("The run is long, so later tests that passed keep only which lines they ran");
  begin("");
  add_member("[\"result\",", id);
  commit(outcomes[outcome]);
  open_tests--;
  if (id == current.id) current.id = 0, current.function = NULL;
}

/* `facts` is JSON without its closing brace. */
static long begin_test(const char *facts, Function *function) {
  if (current.function) end_test(current.id, current.outcome);
  begin("");
  add_member("[\"test\",", ++test_count);
  add(&line, ","), add(&line, facts);
  add_member(",\"startedAt\":", now());
  commit("}]");
  current = (__typeof__(current)){test_count, call_count + 1, written, PASSED, function};
  open_tests++;
  throws_in_test = 0;
  begin_test_budget();
  return test_count;
}

/* It is entered again for each of its sections. */
void enter_test_function(Thread *thread, Function *function) {
  thread->thrown.is_fresh = 0;
  if (!current.function || current.function->test != function->test) begin_test(TEXT(function->test), function);
}

void before_step(Thread *thread, Frame *frame) {
  if (frame->id <= failure.call) tell(&failure);
  if (frame->id <= crash.call) crash.is_set = 0;
  if (frame->id <= thread->thrown.newest_call || !thread->depth) thread->thrown.is_fresh = 0;
  thread->has_reported = 0;
}

void forget_tests(void) {
  current.id = open_tests = failure.is_set = crash.is_set = 0;
  current.function = NULL;
}

/* The payload, if it is a `&str` or a `String`. The header before it has had two sizes. */
static void describe_panic(Buffer *text, word exception) {
  for (word place = exception + 40; place <= exception + 72; place += 32) {
    word data = word_at(place), size = word_at(word_at(place + 8) + 8), start = 0, length = ~(word)0;
    if ((size != 16 && size != 24) || word_at(word_at(place + 8) + 16) != 8) continue;
    /* The fields come in any order. A length is at most a capacity, and both are below any address. */
    for (word at = 0; at < size; at += 8) start = MAX(start, word_at(data + at)), length = MIN(length, word_at(data + at));
    return add_memory(text, start, length);
  }
  add(text, "panic");
}

static void describe_exception(Buffer *text, word header) {
  static char name[MAX_TEXT];
  if ((word_at(header) & 255) == 1) header = word_at(header - 80) - 32;
  word type = word_at(header - 80);
  Buffer mangled = fill(name);
  add_c_string(&mangled, word_at(type + 8));
  const char *rest = name + (*name == '*'), *separator = "";
  rest += *rest == 'N';
  if (rest[0] == 'S' && rest[1] == 't') add(text, "std"), rest += 2, separator = "::";
  for (size_t length; *rest > '0' && *rest <= '9'; rest += length, separator = "::") {
    for (length = 0; *rest >= '0' && *rest <= '9';) length = length * 10 + (size_t)(*rest++ - '0');
    add(text, separator), add_bytes(text, rest, length = MIN(length, length_of(rest)));
  }
  if (find(name, "PKc") == name) return add_c_string(text, word_at(header + 32));
  if (!*separator) add(text, "An exception");
  /* These two keep their message where it can be read without a call. */
  for (int depth = 0; depth < 8 && type; depth++, type = word_at(type + 16)) {
    mangled = fill(name);
    add_c_string(&mangled, word_at(type + 8));
    if (find(name, "St13runtime_error") == name || find(name, "St11logic_error") == name)
      return add(text, ": "), add_c_string(text, word_at(header + 40));
  }
}

static void on_raise(Thread *thread, Registers *registers) {
  word exception = registers->value[RDI], kind = word_at(exception);
  tell(&failure);
  leave_frames(thread, registers->value[RSP]);
  if (off_count && throws_in_test++ < CAUGHT_UP_THROWS) catch_up_with_stack(thread);
  Buffer text = fill(thread->thrown.text);
  /* The class is "GNUCC++" or "CLNGC++" and a byte, from the top. */
  if ((kind >> 8 & 0xffffff) == 0x432b2b) describe_exception(&text, exception);
  else describe_panic(&text, exception);
  thread->thrown.id = ++exception_count;
  thread->thrown.ends_test = 0;
  thread->thrown.call = call_of(thread);
  thread->thrown.newest_call = call_count;
  thread->thrown.is_unwinding = thread->thrown.is_fresh = 1;
}

static void fail_by_exception(Thread *thread) {
  Buffer text = prepare(&failure, thread, 1);
  add(&text, thread->thrown.text);
  take_side(failure.expected, take_side(failure.actual, failure.text, "\n  left: ", "\n right: "), "\n right: ", "\n");
  tell(&failure);
}

static void end_rust_test(Thread *thread, int outcome) {
  end_test(thread->test, outcome);
  thread->test = 0;
}

static void on_catch(Thread *thread, word stack) {
  int depth = thread->depth;
  leave_frames(thread, stack + 9);
  thread->thrown.is_unwinding = 0;
  const char *text = thread->thrown.text;
  if (thread->test && thread->test_cfa <= stack + 8) {
    ref expected = plan[thread->test_data + 1];
    int is_wanted = expected && find(text, TEXT(expected));
    if (!is_wanted) fail_by_exception(thread);
    end_rust_test(thread, is_wanted ? PASSED : FAILED);
  } else if (thread->thrown.ends_test) {
    if (find(text, "TestSkipException")) current.outcome = SKIPPED;
    else if (!find(text, "TestFailureException")) fail_test(thread), failure.is_set = 0, fail_by_exception(thread);
  } else if (depth && !thread->depth && (!current.id || !thread->assertion)) fail_by_exception(thread);
}

static void on_rust_result(Thread *thread, int32_t *data, word result) {
  const char *shown = preview(AT(Shape, data[2]), result), *fault = NULL;
  if (data[1]) fault = "The test did not panic as expected";
  else if (find(shown, "Err") == shown) fault = "The test returned an error";
  if (fault) {
    Buffer text = prepare(&failure, thread, 0);
    add(&text, fault);
    failure.call = thread->last_root;
  }
  end_rust_test(thread, fault ? FAILED : PASSED);
}

static void begin_named_test(Thread *thread, word first, word second) {
  static char name[MAX_TEXT], facts[MAX_TEXT];
  Buffer buffer = fill(name), json = fill(facts);
  add_c_string(&buffer, first), add(&buffer, second ? "." : ""), add_c_string(&buffer, second);
  begin("{\"name\":");
  add_json(name);
  add(&json, line.bytes);
  begin_test(facts, NULL);
  /* Its runner reports an exception itself. */
  thread->assertion = first;
  thread->thrown.is_fresh = 0;
}

/* One operand of EXPECT_EQ is its text, and then its value if that differs. */
static const char *take_operand(char *side, const char *text) {
  static const char value[] = "\n    Which is: ";
  const char *end = take_side(side, text, "\n  ", "\n");
  return end && find(end, value) == end ? take_side(side, end, value, "\n") : end;
}

static void on_google_part(Thread *thread, word result) {
  enum { NONFATAL = 1, FATAL, SKIP };
  uint32_t kind = (uint32_t)word_at(result);
  if (kind == SKIP && current.outcome == PASSED) current.outcome = SKIPPED;
  if (kind != NONFATAL && kind != FATAL) return;
  Buffer text = fail_test(thread);
  add_string(&text, result + 48);
  if (find(failure.text, "Expected equality") == failure.text) take_operand(failure.expected, take_operand(failure.actual, failure.text));
  tell(&failure);
}

static void on_catch_result(Thread *thread, word result) {
  enum { IS_FAILURE = 0x10, IS_SUPPRESSED = 8 };
  tell(&failure);
  if (!(word_at(result + 136) & IS_FAILURE) || word_at(result + 48) & IS_SUPPRESSED) return;
  tell(&crash);
  Buffer text = fail_test(thread);
  add_string(&text, result), add(&text, "("), add_string(&text, result + 32), add(&text, ")");
  if (word_at(result + 64)) add(&text, ": "), add_string(&text, result + 56);
}

static void on_catch_sides(word *value) {
  if (!failure.is_set) return;
  Buffer text = {failure.text, length_of(failure.text), MAX_TEXT}, actual = fill(failure.actual), expected = fill(failure.expected);
  add_string(&actual, value[RSI]), add_string(&expected, value[R8]);
  add(&text, ", which is "), add(&text, failure.actual), add(&text, " ");
  add_memory(&text, value[RDX], value[RCX]), add(&text, " "), add(&text, failure.expected);
  tell(&failure);
}

/* doctest's own string holds a short text in itself. */
static void add_doctest_string(Buffer *buffer, word address) { add_c_string(buffer, word_at(address + 16) >> 63 ? word_at(address) : address); }

static void on_doctest_logged(Thread *thread, word data, int is_message) {
  enum { IS_WARNING = 1 };
  if (is_message ? word_at(data + 36) & IS_WARNING : word_at(data + 8) & IS_WARNING || !(word_at(data + 40) & 255)) return;
  Buffer text = fail_test(thread), sides = fill(failure.expected);
  if (is_message) add_doctest_string(&text, data);
  else {
    int has_thrown = word_at(data + 41) & 255;
    add_c_string(&text, word_at(data + 32));
    add_doctest_string(&sides, data + (has_thrown ? 48 : 72));
    if (sides.length) add(&text, has_thrown ? " threw " : ", which is "), add(&text, failure.expected);
    take_side(failure.expected, take_side(failure.actual, failure.text, ", which is ", " == "), " == ", "\n");
  }
  tell(&failure);
}

/* The program ends after it, or goes on with a wrong value. */
static void report(Thread *thread, const char *before, word detail, const char *after) {
  tell(&failure);
  crash.is_set = 0;
  Buffer text = prepare(&failure, thread, 0);
  add(&text, before), add_c_string(&text, detail), add(&text, after);
  tell(&failure);
  thread->has_reported = 1;
}

static void on_sanitizer_summary(Thread *thread, word summary) {
  if (find(preview_string(summary), "UndefinedBehavior")) return;
  if (!thread->has_reported) report(thread, "", summary + (find(preview_string(summary), "SUMMARY: ") ? sizeof "SUMMARY:" : 0), "");
  /* It will leave without the C library. */
  current.outcome = FAILED;
  end_process(1);
}

static void on_open_library(word name) {
  const char *path = preview_string(name);
  if (find(path, "/") && !find(path, "\"/usr/") && !find(path, "\"/lib"))
    notice("A library that dlopen loads is not recorded. Name it in LD_PRELOAD to have it recorded");
}

void (*get_undefined_behavior)(word *, word *, word *, unsigned *, unsigned *, word *);

void on_probe(Thread *thread, Site *site, Registers *registers) {
  word *value = registers->value, parts[4] = {0};
  unsigned place[2];
  switch (site->probe) {
    case RAISE: return on_raise(thread, registers);
    case CATCH: return on_catch(thread, value[RSP]);
    case ASSERT: return report(thread, "Assertion `", value[RDI], "' failed");
    case SANITIZER: return on_sanitizer_summary(thread, value[RDI]);
    case UNDEFINED_BEHAVIOR:
      if (get_undefined_behavior) get_undefined_behavior(parts, parts + 1, parts + 2, place, place + 1, parts + 3);
      forget_memory(0);
      return report(thread, "UndefinedBehaviorSanitizer: ", parts[1], "");
    case OPEN_LIBRARY: return on_open_library(value[RDI]);
    case RUST_TEST:
      thread->test = begin_test(TEXT(plan[site->data]), NULL);
      thread->test_cfa = value[RSP] + 8;
      thread->test_data = site->data;
      return;
    case RUST_RESULT: return thread->test ? on_rust_result(thread, plan + site->data, value[RAX]) : (void)0;
    case GOOGLE_TEST: return begin_named_test(thread, word_at(value[RSI]), word_at(value[RSI] + 32));
    case GOOGLE_PART: return on_google_part(thread, value[RSI]);
    case UNITY_TEST: return begin_named_test(thread, value[RSI], 0);
    case UNITY_FAILURE: return current.outcome = FAILED, report(thread, "An assertion of Unity's failed", 0, "");
    case END_OF_TEST:
      leave_frames(thread, value[RSP] + 9);
      return current.id ? end_test(current.id, current.outcome) : (void)0;
    case CATCH_RESULT: return on_catch_result(thread, value[RSI]);
    case CATCH_SIDES: return on_catch_sides(value);
    case DOCTEST_LOG: thread->assertion = value[RDI]; return;
    default: return on_doctest_logged(thread, thread->assertion, site->probe == DOCTEST_MESSAGE);
  }
}

void on_fatal_signal(Thread *thread, siginfo_t *info, word stack, int is_final) {
  static const char *const names[] = {
    [SIGILL] = "SIGILL: Illegal instruction", [SIGTRAP] = "SIGTRAP: Trace/breakpoint trap", [SIGABRT] = "SIGABRT: Aborted",
    [SIGBUS] = "SIGBUS: Bus error", [SIGFPE] = "SIGFPE: Arithmetic exception", [SIGSEGV] = "SIGSEGV: Segmentation fault",
  };
  if (!crash.is_set && !thread->has_reported) {
    Buffer text = prepare(&crash, thread, 0);
    add(&text, info->si_signo == SIGABRT && thread->thrown.is_fresh ? thread->thrown.text : names[info->si_signo]);
    word address = info->si_signo == SIGSEGV && info->si_code != SI_KERNEL && info->si_code > 0 ? (word)info->si_addr : ~(word)0;
    add(&text, address < 4096 ? " (null pointer)" : address - stack + 4096 < 8192 ? " (stack overflow)" : "");
  }
  if (!is_final) return;
  current.outcome = FAILED;
  end_process(1);
}

/* A runner that ends with a failure of an earlier test may have left its last one open. */
void end_process(int is_failure) {
  if (is_failure && (crash.is_set || !current.function)) current.outcome = FAILED;
  if (is_failure) tell(&crash);
  if (current.id) end_test(current.id, current.outcome);
  tell(&failure);
  if (written) write_text("[\"end\"]\n");
}
