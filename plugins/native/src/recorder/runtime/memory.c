#include "recorder.h"
/* Reads the program's memory without a fault, and names its addresses alike in every run. */
#include <sys/uio.h>

long call_kernel(long number, long a, long b, long c, long d, long e, long f) {
  register long r10 __asm__("r10") = d, r8 __asm__("r8") = e, r9 __asm__("r9") = f;
  __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9) : "rcx", "r11", "memory");
  return number;
}

void *allocate(size_t size) {
  long start = KERNEL(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  return HAS_FAILED(start) ? NULL : (void *)start;
}

void copy(void *to, const void *from, size_t size) {
  for (size_t i = 0; i < size; i++) ((char *)to)[i] = ((const char *)from)[i];
}

size_t length_of(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

const char *find(const char *text, const char *part) {
  for (size_t i;; text++) {
    for (i = 0; part[i] && text[i] == part[i];) i++;
    if (!part[i]) return text;
    if (!*text) return NULL;
  }
}

/* Passes over the character after it too. */
word read_number(const char **text) {
  word number = 0;
  for (; **text >= '0' && **text <= '9'; ++*text) number = number * 10 + (word)(**text - '0');
  if (**text) ++*text;
  return number;
}

enum { BLOCK = 1024, BLOCK_COUNT = 64 };
static struct { word start; long trap; int is_readable; char bytes[BLOCK]; } blocks[BLOCK_COUNT];
static long trap_number;
static int own_pid;

/* What was read may have changed. A pid of 0 keeps the last. */
void forget_memory(int pid) {
  if (pid) own_pid = pid;
  trap_number++;
}

int peek(void *to, word address, size_t size) {
  for (size_t done = 0, count; done < size; done += count) {
    word at = address + done, start = at / BLOCK * BLOCK;
    __typeof__(*blocks) *block = &blocks[at / BLOCK % BLOCK_COUNT];
    if (block->trap != trap_number || block->start != start) {
      struct iovec local = {block->bytes, BLOCK}, remote = {(void *)start, BLOCK};
      block->is_readable = start && KERNEL(process_vm_readv, own_pid, &local, 1, &remote, 1) == BLOCK;
      block->start = start;
      block->trap = trap_number;
    }
    if (!block->is_readable) return 0;
    count = MIN(size - done, start + BLOCK - at);
    copy((char *)to + done, block->bytes + (at - start), count);
  }
  return 1;
}

word word_at(word address) {
  word value = 0;
  return peek(&value, address, sizeof value) ? value : 0;
}

/*
 * The loader puts things elsewhere in each run, so an address is told by its distance from a known one. An odd space is
 * a call's frame. An even one is an image, the heap, or a region that is known by the first address seen in it.
 */
enum { REGION = 1 << 26, MAX_SPACES = 2048 };
static struct { word start, size, origin; } spaces[MAX_SPACES];
static word space_count;

static void open_space(word start, word size, word origin) {
  spaces[space_count].start = start;
  spaces[space_count].size = size;
  spaces[space_count++].origin = origin;
  watch_space(2 * space_count, origin);
}

void add_space(word start, word size) { open_space(start, MIN(size, (word)REGION), start); }

/* Space 0 is none. */
Place place_of(Thread *thread, word address) {
  Frame *frames = thread->frames;
  int low = 0, high = thread->depth;
  while (low < high) {
    int middle = (low + high) / 2;
    if (frames[middle].cfa > address) low = middle + 1;
    else high = middle;
  }
  if (low > 0 && frames[low - 1].cfa - address < (low < thread->depth ? REGION : 1 << 17))
    return (Place){2 * (word)frames[low - 1].id + 1, (long)(address - frames[low - 1].cfa)};
  word index = 0;
  while (index < space_count && address - spaces[index].start >= spaces[index].size) index++;
  if (index == MAX_SPACES) return (Place){0, 0};
  if (index == space_count) open_space(address / REGION * REGION, REGION, address);
  return (Place){2 * index + 2, (long)(address - spaces[index].origin)};
}
