#include "recorder.h"
/* The event file. It is mapped, so a kill loses nothing, and no descriptor stays open for the program to close. */
#include <sys/resource.h>

enum { GROWTH = 1 << 18, RESERVE = 1 << 17 };
static char line_bytes[1 << 18], path[4400];
Buffer line = {line_bytes, 0, sizeof line_bytes};
/* A fork has a file of its own, and declares all again. */
int file_number = 1, is_full;
size_t written;
static const char *folder, *header;
static size_t max_bytes, allocated;
static char *file;

void add_bytes(Buffer *buffer, const char *bytes, size_t count) {
  count = MIN(count, buffer->room - 1 - buffer->length);
  copy(buffer->bytes + buffer->length, bytes, count);
  buffer->bytes[buffer->length += count] = 0;
}

void add(Buffer *buffer, const char *text) { add_bytes(buffer, text, length_of(text)); }

void add_number(Buffer *buffer, unsigned __int128 number) {
  char digits[40], *first = digits + sizeof digits;
  for (; number >> 64; number /= 10) *--first = (char)('0' + number % 10);
  word rest = (word)number;
  do *--first = (char)('0' + rest % 10);
  while (rest /= 10);
  add_bytes(buffer, first, (size_t)(digits + sizeof digits - first));
}

void add_member(const char *before, long number) {
  add(&line, before);
  add_number(&line, (word)number);
}

void add_json(const char *text) {
  add(&line, "\"");
  for (const char *run = text;; text++) {
    unsigned char next = (unsigned char)*text;
    if (next >= ' ' && next != '"' && next != '\\') continue;
    add_bytes(&line, run, (size_t)(text - run));
    if (!next) break;
    char escape[] = {'\\', 'u', '0', '0', (char)('0' + next / 16), "0123456789abcdef"[next % 16]};
    if (next >= ' ') escape[1] = (char)next;
    add_bytes(&line, escape, next >= ' ' ? 2 : 6);
    run = text + 1;
  }
  add(&line, "\"");
}

long now(void) {
  struct timespec time;
  KERNEL(clock_gettime, CLOCK_REALTIME, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

void configure_output(const char *given_folder, const char *given_header, size_t most) {
  folder = given_folder;
  header = given_header;
  max_bytes = most;
}

void forget_output(void) {
  if (file) KERNEL(munmap, file, allocated);
  file = NULL;
  *path = 0;
  written = allocated = is_full = 0;
  file_number++;
}

/* The space is taken at once, as a full disk would otherwise be a SIGBUS. */
static int grow(size_t size) {
  struct rlimit limit;
  KERNEL(getrlimit, RLIMIT_FSIZE, &limit);
  long descriptor = size > MIN(max_bytes, limit.rlim_cur) ? -1 : KERNEL(open, path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  if (descriptor < 0) return 0;
  long result = KERNEL(fallocate, descriptor, 0, allocated, size - allocated);
  if (result == -EOPNOTSUPP) result = KERNEL(ftruncate, descriptor, size);
  if (result == 0 && file) result = KERNEL(mremap, file, allocated, size, MREMAP_MAYMOVE);
  else if (result == 0) result = KERNEL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor);
  KERNEL(close, descriptor);
  if (HAS_FAILED(result)) return 0;
  file = (char *)result;
  allocated = size;
  return 1;
}

static void write_bytes(const char *bytes, size_t count) {
  size_t needed = written + count + RESERVE;
  if (!is_full && needed > allocated && !grow((needed / GROWTH + 1) * GROWTH)) {
    is_full = 1;
    write_text("[\"notice\",{\"reason\":\"An event file is full, so later calls and lines are missing\"}]\n");
  }
  if (written + count > allocated) return;
  /* The first byte goes last, so that a reader sees all of it or none. */
  copy(file + written + 1, bytes + 1, count - 1);
  __atomic_store_n(file + written, *bytes, __ATOMIC_RELEASE);
  written += count;
}

static void open_file(void) {
  char bytes[sizeof path];
  Buffer name = {path, 0, sizeof path}, first = {bytes, 0, sizeof bytes};
  long pid = KERNEL(getpid, 0), time = now();
  add(&name, folder), add(&name, "/native-"), add_number(&name, (word)pid), add(&name, "-");
  add_number(&name, __builtin_ia32_rdtsc()), add(&name, ".events");
  add(&first, header), add(&first, ",\"pid\":"), add_number(&first, (word)pid);
  add(&first, ",\"startedAt\":"), add_number(&first, (word)time), add(&first, "}]\n");
  write_text(bytes);
  write_text(TEXT(AT(Root, plan[1])->preamble));
}

void write_text(const char *text) {
  if (!*path) open_file();
  write_bytes(text, length_of(text));
}

void begin(const char *start) {
  line.length = 0;
  add(&line, start);
}

void commit(const char *end) {
  add(&line, end);
  add(&line, "\n");
  int is_run_event = line.bytes[3] == '"';
  if (!*path) open_file();
  if (line.length + 1 < line.room && !(is_full && is_run_event)) write_bytes(line.bytes, line.length);
}

void notice(const char *reason) {
  begin("[\"notice\",{\"reason\":");
  add_json(reason);
  commit("}]");
}

void rewind_to(size_t offset) {
  for (size_t at = offset; at < written; at++) file[at] = 0;
  written = offset;
}

/* Takes out the events of a test's calls, and says which statements they ran. */
void keep_only_coverage(size_t from, long test, long first_call) {
  static uint32_t seen[1 << 15];
  size_t kept = from;
  begin("");
  add_member("[\"covered\",", test);
  add(&line, ",[");
  const char *separator = "";
  for (size_t at = from, end; at < written; at = end) {
    for (end = at; file[end++] != '\n';) continue;
    const char *rest = file + at + 5;
    if (file[at + 3] != '"' || (long)read_number(&rest) < first_call) {
      copy(file + kept, file + at, end - at);
      kept += end - at;
      continue;
    }
    word id = file[at + 2] == 's' ? read_number(&rest) : 0;
    if (!id || id / 32 >= sizeof seen / sizeof *seen || seen[id / 32] >> id % 32 & 1) continue;
    seen[id / 32] |= 1u << id % 32;
    add_member(separator, (long)id);
    separator = ",";
  }
  for (size_t i = 0; i < sizeof seen / sizeof *seen; i++) seen[i] = 0;
  rewind_to(kept);
  commit("]]");
}
