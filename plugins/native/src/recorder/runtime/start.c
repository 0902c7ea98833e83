#include "recorder.h"
/* Loads the plan, and puts its traps into the program. */

enum { PAGE = 4096, NO_REPLACE = 0x100000, STEP = 1 << 24, MAX_STEPS_AWAY = 90 };
int32_t *plan;
Image images[MAX_IMAGES];
int image_count;

static int load_plan(const char *path) {
  long file = KERNEL(open, path, O_RDONLY | O_CLOEXEC);
  long start = KERNEL(mmap, 0, KERNEL(lseek, file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_PRIVATE, file);
  KERNEL(close, file);
  plan = (int32_t *)start;
  return !HAS_FAILED(start);
}

static long make_writable(word start, word end) {
  return KERNEL(mprotect, start / PAGE * PAGE, end - start / PAGE * PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
}

static void add_to(word address, long change) {
  int32_t value;
  copy(&value, (void *)address, sizeof value);
  value += (int32_t)change;
  copy((void *)address, &value, sizeof value);
}

/* A stub reaches its image by 32-bit displacements. Below the image comes first, since the heap grows above it. */
static int place_stubs(Image *image) {
  ImagePlan *facts = image->plan;
  word size = (word)facts->stub_bytes / PAGE * PAGE + PAGE;
  for (long i = 1; !image->stubs && i < 2 * MAX_STEPS_AWAY; i++) {
    word hint = image->base - size + (word)(i < MAX_STEPS_AWAY ? -i : 2 * MAX_STEPS_AWAY - i) * STEP;
    long start = KERNEL(mmap, hint, size, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | NO_REPLACE, -1);
    if ((word)start == hint) image->stubs = hint;
    else if (!HAS_FAILED(start)) KERNEL(munmap, start, size);
  }
  if (!image->stubs) return 0;
  copy((void *)image->stubs, TEXT(facts->stubs), (size_t)facts->stub_bytes);
  for (int i = 1; i <= COUNT(facts->fixups); i++) add_to(image->stubs + (word)plan[facts->fixups + i], (long)(image->base - image->stubs));
  return 1;
}

/* Changes nothing that the program runs. */
static int prepare_image(Image *image) {
  Site *first = image->sites, *end = first + image->plan->count;
  if (!place_stubs(image)) return 0;
  if (first < end && make_writable(image->base + (word)first->address, image->base + (word)end[-1].address + 1)) return 0;
  for (Site *site = first; site < end; site++)
    if (*(unsigned char *)(image->base + (word)site->address) != site->original) return 0;
  for (int i = 0; i < COUNT(image->plan->detours); i++) {
    Detour *detour = ITEM(Detour, image->plan->detours, i);
    void *wrapper = wrapper_of(detour->kind, (void *)(image->stubs + (word)detour->original));
    copy((void *)(image->stubs + (word)detour->stub + 6), &wrapper, sizeof wrapper);
    if (make_writable(image->base + (word)detour->address, image->base + (word)detour->address + 5)) return 0;
  }
  return 1;
}

static void patch_image(Image *image) {
  for (int i = 0; i < COUNT(image->plan->detours); i++) {
    Detour *detour = ITEM(Detour, image->plan->detours, i);
    word address = image->base + (word)detour->address, jump = 0xe9 | (image->stubs + (word)detour->stub - address - 5) << 8;
    copy((void *)address, &jump, 5);
  }
  for (int i = 0; i < image->plan->count; i++) set_state(&image->sites[i], ON);
}

/* The texts follow each other: the plan's path, the folder, the header, the most bytes, each image's base, and what to watch. */
__attribute__((visibility("default"))) void debugmcp_start(const char *first) {
  const char *args[6] = {first};
  for (int i = 1; i < 6; i++) args[i] = args[i - 1] + length_of(args[i - 1]) + 1;
  int saved = errno;
  void *library = dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD);
  format = dlsym(library, "snprintf");
  parse_float = dlsym(library, "strtod");
  get_undefined_behavior = dlsym(RTLD_DEFAULT, "__ubsan_get_current_report_data");
  dlerror();
  errno = saved;
  if (!format || !parse_float || !load_plan(args[0])) return;
  configure_output(args[1], args[2], read_number(&args[3]));
  configure_watch(args[5]);
  ref list = AT(Root, plan[1])->images;
  int is_ready = 1, count = MIN(COUNT(list), MAX_IMAGES);
  for (int i = 0; i < count; i++) {
    ImagePlan *facts = ITEM(ImagePlan, list, i);
    images[i] = (Image){facts, AT(Site, facts->sites), read_number(&args[4]), 0};
    is_ready &= prepare_image(&images[i]);
  }
  if (!is_ready || !prepare_signals() || !word_at((word)&plan)) {
    notice("A program was not recorded: the system does not let it change its own code, or read its own memory");
    return write_text("[\"end\"]\n");
  }
  for (int i = 0; i < count; i++) add_space(images[i].base, (word)images[i].plan->extent);
  /* Some of the heap is in use already. */
  add_space((word)KERNEL(brk, 0) - (1 << 18), ~(word)0);
  image_count = count;
  take_signals();
  for (int i = 0; i < count; i++) patch_image(&images[i]);
}
