/* A stack machine that finds and reads data items, for rules and for the recorder. It writes none of the program's storage. */
#define _GNU_SOURCE
#define DEBUGMCP_RUNTIME
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "stub.c"

/* code.ts has the same list, and says what each does. */
enum op {
  CONSTANT, VARIABLE, ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO, ABSOLUTE, COPY, SWAP, WITHIN, CLAMP, PART,
  CELL, ZONED, PACKED, BINARY, VALID, TEXT, TRIM, ALL_IN, ORDER, RELATION, NOT, AND, OR, CAPTURE, LATER, FORGET
};
enum record { STEP = 1, CALL, RETURN, VALUE, STACK, FAILURE };
enum sign { NO_SIGN, ASCII_SIGN, EBCDIC_SIGN, SEPARATE_SIGN };

__extension__ typedef __int128 number;

/* Where an item lies, and how much of it and around it to copy. */
struct capture {
  int id, margin, limit, size;
  int64_t offset;
  const unsigned char *address;
};

struct machine {
  const struct debugmcp_scope *scope;
  /* Each answers 0 if it has no room. */
  int (*capture)(const struct capture *);
  int (*later)(const struct capture *);
  /* What the code left on the stack. */
  int result;
};

#define PAGE 4096
#define KNOWN_PAGES 256
#define STACK_DEPTH 2048
#define VALUE_WORDS 7

static uintptr_t readable_pages[KNOWN_PAGES];

static void forget_pages(void) { memset(readable_pages, 0, sizeof readable_pages); }

/* A wild subscript or pointer must not crash a program that would not have used it. */
static int is_readable(const unsigned char *address, int64_t size) {
  uintptr_t page = (uintptr_t)address / PAGE, last = ((uintptr_t)address + (uintptr_t)size - 1) / PAGE;
  if (!page || last < page) return 0;
  for (; page <= last; page++) {
    if (readable_pages[page % KNOWN_PAGES] == page) continue;
    /* The kernel reads the signal set before it refuses the first argument. */
    if (syscall(SYS_rt_sigprocmask, -1, page * PAGE, NULL, 8) && errno == EFAULT) return 0;
    readable_pages[page % KNOWN_PAGES] = page;
  }
  return 1;
}

/* How many bytes a capture copies, of which `lead` come before the item. -1 if it cannot be read. */
static int measure(const struct capture *each, int *lead) {
  int count = each->size < each->limit ? each->size : each->limit;
  *lead = each->margin && is_readable(each->address - each->margin, count + 2 * each->margin) ? each->margin : 0;
  return *lead || !count || is_readable(each->address, count) ? count + 2 * *lead : -1;
}

static int words_for(int count) { return VALUE_WORDS + (count + 3) / 4; }

static void write_value(int *to, const struct capture *each, int count, int lead) {
  to[0] = VALUE | count << 8;
  to[1] = each->id;
  memcpy(to + 2, &each->address, 8);
  to[4] = (int)each->offset;
  to[5] = each->size;
  to[6] = lead;
  memcpy(to + VALUE_WORDS, each->address - lead, (size_t)count);
}

static int read_zoned(const unsigned char *bytes, int size, int sign, int leads, number *value) {
  static const char overpunched[] = "{ABCDEFGHI}JKLMNOPQR";
  int at = sign == NO_SIGN ? -1 : leads ? 0 : size - 1, is_negative = 0;
  number sum = 0;
  for (int i = 0; i < size; i++) {
    int digit = bytes[i] - '0';
    if (i == at && sign == SEPARATE_SIGN) {
      is_negative = bytes[i] == '-';
      if (!is_negative && bytes[i] != '+') return 0;
      continue;
    }
    if (i == at && sign == ASCII_SIGN && (is_negative = bytes[i] >= 'p')) digit = bytes[i] - 'p';
    const char *mark = i == at && sign == EBCDIC_SIGN ? memchr(overpunched, bytes[i], 20) : NULL;
    if (mark) is_negative = mark - overpunched >= 10, digit = (int)(mark - overpunched) % 10;
    if (digit < 0 || digit > 9) return 0;
    sum = sum * 10 + digit;
  }
  *value = is_negative ? -sum : sum;
  return 1;
}

/* `signs` has a bit for each half-byte that may be the sign, or is 0 if there is no place for one. */
static int read_packed(const unsigned char *bytes, int size, int signs, int digits, number *value) {
  int end = 2 * size - !!signs, mark = bytes[size - 1] & 15;
  number sum = 0;
  if (signs && !(signs >> mark & 1)) return 0;
  for (int i = 0; i < end; i++) {
    int digit = i % 2 ? bytes[i / 2] & 15 : bytes[i / 2] >> 4;
    if (digit > (i < end - digits ? 0 : 9)) return 0;
    sum = sum * 10 + digit;
  }
  *value = signs && mark == 13 ? -sum : sum;
  return 1;
}

static int read_binary(const unsigned char *bytes, int size, int is_signed, int is_big_endian, number *value) {
  number sum = is_signed && bytes[is_big_endian ? 0 : size - 1] > 127 ? -1 : 0;
  for (int i = 0; i < size; i++) sum = sum * 256 + bytes[is_big_endian ? i : size - 1 - i];
  *value = sum;
  return 1;
}

static const unsigned char *pointer(number value) { return (const unsigned char *)(uintptr_t)value; }

static int read_number(const int *code, number *cell) {
  const unsigned char *bytes = pointer(cell[0]);
  int size = (int)cell[1];
  if (code[0] == ZONED) return read_zoned(bytes, size, code[1], code[2], cell);
  return (code[0] == PACKED ? read_packed : read_binary)(bytes, size, code[1], code[2], cell);
}

static int byte_at(const number *text, int repeats, int64_t at) {
  return at < text[1] ? pointer(text[0])[at] : repeats ? pointer(text[0])[at % (int64_t)text[1]] : ' ';
}

static int order_of(const number *texts, const int *repeats) {
  for (int64_t at = 0; at < texts[1] || at < texts[3]; at++) {
    int difference = byte_at(texts, repeats[0], at) - byte_at(texts + 2, repeats[1], at);
    if (difference) return difference;
  }
  return 0;
}

static int is_all_in(const number *text, const int *set) {
  for (int64_t at = 0; at < text[1]; at++)
    if (!(set[pointer(text[0])[at] / 32] >> pointer(text[0])[at] % 32 & 1)) return 0;
  return text[1] > 0;
}

static number address_of(const struct debugmcp_scope *scope, int index) {
  const struct debugmcp_variable *variable = index < 0 ? scope->locals + ~index : scope->statics + index;
  return (uintptr_t)(variable->is_pointer ? *(void **)variable->address : variable->address);
}

/* Runs a piece of code, which starts with its length. Answers 0 if it fails. */
static int run(struct machine *machine, const int *code) {
  number stack[STACK_DEPTH], *top = stack, swapped;
  const int *end = code + 1 + *code;
  *top = 0;
  for (code++; code < end;) {
    int op = *code++;
    switch (op) {
      case CONSTANT: *++top = *code++; break;
      case VARIABLE: if (!(*++top = address_of(machine->scope, *code++))) return 0; break;
      case ADD: top--, *top += top[1]; break;
      case SUBTRACT: top--, *top -= top[1]; break;
      case MULTIPLY: top--, *top *= top[1]; break;
      case DIVIDE: top--, *top /= top[1]; break;
      case MODULO:
        if (!*top--) return 0;
        *top = (*top % top[1] + top[1]) % top[1];
        break;
      case ABSOLUTE: *top = *top < 0 ? -*top : *top; break;
      case COPY: top[1] = top[-*code++], top++; break;
      case SWAP: swapped = *top, *top = top[-1], top[-1] = swapped; break;
      case WITHIN: top--; if (*top < 1 || *top > top[1]) return 0; break;
      case CLAMP: *top = *top < 0 ? 0 : *top > *code ? *code : *top, code++; break;
      case PART:
        top -= 2;
        if (*code++ && (top[1] < 1 || top[2] < 1 || top[1] + top[2] - 1 > *top)) return 0;
        top[-1] += top[1] - 1, *top = top[2];
        break;
      case CELL:
        top--, top[-1] += *top, *top = top[1];
        if (*top < 0 || (*top && !is_readable(pointer(top[-1]), (int64_t)*top))) return 0;
        break;
      case ZONED: case PACKED: case BINARY:
        if (!read_number(code - 1, --top)) return 0;
        code += 2;
        break;
      case VALID: top--, *top = read_number(code, top), code += 3; break;
      case TEXT: top[1] = (uintptr_t)(code + 1), top[2] = *code, top += 2, code += 1 + (*code + 3) / 4; break;
      case TRIM:
        while (*top && pointer(top[-1])[*top - 1] == ' ') --*top;
        while (*top && *pointer(top[-1]) == ' ') top[-1]++, --*top;
        break;
      case ALL_IN: top--, *top = is_all_in(top, code), code += 8; break;
      case ORDER: top -= 3, *top = order_of(top, code), code += 2; break;
      case RELATION: *top = *code++ >> ((*top >= 0) + (*top > 0)) & 1; break;
      case NOT: *top = !*top; break;
      case AND: case OR:
        if (!*top == (op == AND)) code += *code;
        else top--;
        code++;
        break;
      case CAPTURE: case LATER: {
        top -= 3;
        if (top[3] < 0 || top[3] > INT32_MAX || top[2] != (int)top[2]) return 0;
        struct capture each = {code[0], code[1], code[2], (int)top[3], (int)top[2], pointer(top[1] + top[2])};
        if (!(op == LATER ? machine->later : machine->capture)(&each)) return 0;
        code += 3;
        break;
      }
      case FORGET: forget_pages(); break;
      default: return 0;
    }
  }
  machine->result = *top != 0;
  return 1;
}
