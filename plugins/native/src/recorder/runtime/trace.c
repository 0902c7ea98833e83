#include "recorder.h"
/* Turns the traps in the user's functions into calls, steps, writes and returns. */

/* An identity has room for no more. */
enum { MAX_CALLS = 1 << 22, OFFSET_BIAS = 1 << 27 };
long call_count;

static Function *function_of(Frame *frame) { return AT(Function, frame->site->function); }
static Frame *top_of(Thread *thread) { return thread->depth ? &thread->frames[thread->depth - 1] : NULL; }

/* A value that is in a register gets the address of our copy. 0 if it cannot be had. */
static word address_of(Access *access, Registers *registers) {
  if (access == AT(Access, 0) || !(registers->known >> access->base & 1)) return 0;
  word address = registers->value[access->base];
  for (int i = 0; i < access->count; i++) {
    if (i && !(address = word_at(address))) return 0;
    address += (word)(long)access->offset[i];
  }
  return access->count ? address : (word)&registers->value[access->base];
}

static word target_of(Shape *shape, word address) {
  word target = word_at(address + (shape->kind == STRING ? 0 : (word)shape->number[0]));
  return target && shape->kind == POINTER ? target + (word)shape->number[1] : target;
}

/* What can change is known by its address. A pointer has the identity of its target. */
static word identity_of(Thread *thread, Shape *shape, word address, int is_stored) {
  for (; shape->kind == INNER && shape->item; shape = AT(Shape, shape->item)) address += (word)shape->number[0];
  int kind = shape->kind, rank = shape->rank;
  if (kind == POINTER || (kind == STRING && shape->number[0]) || (kind == VIEW && *TEXT(shape->name) != '"')) {
    address = target_of(shape, address);
    if (kind == POINTER && shape->item) {
      Shape *item = AT(Shape, shape->item);
      if (item->kind == INNER || item->kind == POINTER) return address ? identity_of(thread, item, address, 1) : 0;
      rank = item->rank;
    }
  } else if (kind < RECORD || !is_stored) return 0;
  char first;
  Place place = peek(&first, address, 1) ? place_of(thread, address) : (Place){0, 0};
  return place.space ? ((place.space << 28) + (word)(place.offset + OFFSET_BIAS)) * 4 + (word)rank : 0;
}

static void add_place(Thread *thread, word address) {
  Place place = place_of(thread, address);
  add_member(".", (long)place.space);
  add_member(place.offset < 0 ? ".-" : ".", place.offset < 0 ? -place.offset : place.offset);
}

static void add_value(Thread *thread, Shape *shape, word address, int is_stored) {
  word identity = identity_of(thread, shape, address, is_stored);
  if (!identity && !is_stored) return add_json(preview(shape, address));
  add(&line, "[");
  add_json(preview(shape, address));
  if (identity) add_member(",", (long)identity);
  else add(&line, ",null");
  if (is_stored) {
    /* What watch.c takes: the shape, where the value is, and where it points. */
    add_member(",\"", (int32_t *)shape - plan);
    add_place(thread, address);
    if (identity && (shape->kind == POINTER || shape->kind == STRING)) add_place(thread, target_of(shape, address));
    add(&line, "\"");
  }
  add(&line, "]");
}

static void add_pair(Thread *thread, Access *access, word address) {
  Shape *shape = AT(Shape, access->shape);
  word identity = access->how == IDENTITY ? identity_of(thread, shape, address, 1) : 0;
  if (access->how == IDENTITY && !identity) return;
  add(&line, ","), add(&line, TEXT(access->path));
  if (identity) add_member(",", (long)identity);
  else add(&line, ","), add_value(thread, shape, address, access->count);
}

void add_pairs(Thread *thread, ref accesses, Registers *registers) {
  for (int i = 0; i < COUNT(accesses); i++) {
    Access *access = ITEM(Access, accesses, i);
    word address = address_of(access, registers);
    if (address) add_pair(thread, access, address);
    else if (access->how == VALUE) add(&line, ","), add(&line, TEXT(access->path)), add(&line, ",null");
  }
}

static uint32_t hash_of(Access *access, word address) {
  uint32_t hash = 0;
  for (const char *each = address ? preview(AT(Shape, access->shape), address) : ""; *each; each++) hash = hash * 31 + (uint8_t)*each;
  return hash;
}

void declare(Function *function) {
  Declared *declared = AT(Declared, function->declared);
  if (declared->written_in != file_number) write_text(TEXT(declared->text));
  declared->written_in = file_number;
}

static void begin_event(const char *start, Frame *frame) {
  begin("");
  add_member(start, frame->id);
}

/* Tells what the frame's statement left. If traps were taken out meanwhile, later statements may have run unseen. */
static void end_step(Thread *thread, Frame *frame, Site *next, Registers *registers) {
  Statement *statement = frame->statement;
  frame->statement = NULL;
  if (!statement || frame->turns != function_of(frame)->turns) return;
  begin_event("[\"w\",", frame);
  size_t empty = line.length;
  for (int i = 0; i < COUNT(statement->writes); i++) {
    Access *access = ITEM(Access, statement->writes, i);
    int is_visible = next->scope >= access->first_scope && next->scope <= access->last_scope;
    word address = is_visible && (access->base >= CFA || !(next->flags & RETURN)) ? address_of(access, registers) : 0;
    /* A call that was recorded tells of its own changes to an object. */
    int is_told = frame->has_called && AT(Shape, access->shape)->kind >= STRING && AT(Shape, access->shape)->kind != VARIANT;
    if (address && (access->how != IF_CHANGED || (!is_told && hash_of(access, address) != frame->hashes[i]))) add_pair(thread, access, address);
  }
  if (line.length > empty) commit("]");
}

static void step(Thread *thread, Frame *frame, Site *site, Registers *registers) {
  Statement *statement = frame->statement = AT(Statement, site->statement);
  Function *function = function_of(frame);
  begin_event("[\"s\",", frame);
  add_member(",", statement->id);
  add_pairs(thread, site->reads, registers);
  commit("]");
  frame->has_called = 0;
  for (int i = 0; i < COUNT(statement->writes); i++) {
    Access *access = ITEM(Access, statement->writes, i);
    if (access->how == IF_CHANGED) frame->hashes[i] = hash_of(access, address_of(access, registers));
  }
  /* Whichever statement comes next must trap, for this one's writes to be read. */
  if (statement->writes && function->off) set_function_state(site, 0, OFF, LENT);
  frame->turns = function->turns;
}

static Frame *begin_call(Thread *thread, Site *site, Registers *registers, int is_late) {
  if (thread->depth == MAX_FRAMES || call_count == MAX_CALLS - 1) return NULL;
  Function *function = AT(Function, site->function);
  Frame *parent = top_of(thread), *frame = &thread->frames[thread->depth++];
  frame->cfa = registers->value[CFA];
  frame->id = ++call_count;
  frame->site = site;
  frame->statement = NULL;
  if (parent) parent->has_called = 1;
  else thread->last_root = frame->id;
  function->open++;
  if (function->off) set_function_state(site, RETURN, OFF, ON), set_function_state(site, RETURN, LENT, ON);
  watch_space(2 * (word)frame->id + 1, frame->cfa);
  declare(function);
  begin_event("[\"c\",", frame);
  add_member(",", AT(Declared, function->declared)->id);
  add_member(",", parent ? parent->id : 0);
  add(&line, ",[");
  for (int i = 0; i < COUNT(function->args); i++) {
    Access *access = ITEM(Access, function->args, i);
    word address = address_of(access, registers);
    if (i) add(&line, ",");
    if (address && (!is_late || access->base == CFA)) add_value(thread, AT(Shape, access->shape), address, access->count);
    else add(&line, "null");
  }
  add(&line, is_late ? "],{\"isLate\":true" : "],{");
  if (!parent && thread->test) add_member(is_late ? ",\"test\":" : "\"test\":", thread->test);
  commit("}]");
  return frame;
}

static void pop(Thread *thread) { function_of(&thread->frames[--thread->depth])->open--; }

static void end_call(Thread *thread, Frame *frame, Registers *registers, ucontext_t *context) {
  Function *function = function_of(frame);
  static word bytes[2];
  begin_event("[\"r\",", frame);
  add(&line, ",");
  for (int32_t *piece = plan + function->pieces + 1, left = function->pieces > 0 ? COUNT(function->pieces) : 0; left; left -= 3, piece += 3) {
    void *from = *piece < 2 ? (void *)&registers->value[*piece] : (void *)&context->uc_mcontext.fpregs->_xmm[*piece - 2];
    copy((char *)bytes + piece[1], from, (size_t)piece[2]);
  }
  /* They have changed since they were last read. */
  forget_memory(0);
  if (function->result) add_value(thread, AT(Shape, function->result), function->pieces < 0 ? registers->value[RAX] : (word)bytes, 0);
  else add(&line, "null");
  commit("]");
  pop(thread);
}

/* Ends the calls that an exception or a jump has left. */
void leave_frames(Thread *thread, word below) {
  for (Frame *frame; (frame = top_of(thread)) && frame->cfa < below; pop(thread)) {
    thread->thrown.ends_test |= function_of(frame)->test != 0;
    begin_event(thread->thrown.is_unwinding ? "[\"x\"," : "[\"r\",", frame);
    if (thread->thrown.is_unwinding) add(&line, ",["), add_json(thread->thrown.text), add_member(",", thread->thrown.id);
    commit(thread->thrown.is_unwinding ? "]]" : ",null]");
  }
}

/* Brings the recording up to a frame that is in the middle of a statement, which may have been off. */
void catch_up(Thread *thread, Unwound *unwound) {
  Frame *frame = top_of(thread);
  Site *site = unwound->site;
  word cfa = unwound->registers.value[CFA];
  if (frame && frame->cfa == cfa && frame->site->function != site->function) leave_frames(thread, cfa + 1), frame = top_of(thread);
  if (frame && frame->cfa < cfa) return;
  if (!frame || frame->cfa > cfa) frame = begin_call(thread, site, &unwound->registers, 1);
  if (frame && site->statement && frame->statement != AT(Statement, site->statement)) step(thread, frame, site, &unwound->registers);
}

static void catch_up_with_caller(Thread *thread, word cfa) {
  Frame *parent = top_of(thread);
  if (!parent || !function_of(parent)->off || function_of(parent)->is_optimized || thread->thrown.is_unwinding) return;
  Unwound caller = {statement_site(word_at(cfa - 8) - 1), 0, {.known = 1 << CFA | 1 << IMAGE}};
  if (!caller.site || caller.site->function != parent->site->function) return;
  caller.registers.value[CFA] = parent->cfa;
  caller.registers.value[IMAGE] = image_of(caller.site)->base;
  catch_up(thread, &caller);
}

static void back_off(Site *site) {
  Function *function = AT(Function, site->function);
  if (site->probe) return;
  set_state(site, OFF);
  if (is_full || (!(site->flags & ENTRY) && !site->statement)) return;
  declare(function);
  begin("");
  add_member("[\"off\",", AT(Declared, function->declared)->id);
  add_member(",", site->flags & ENTRY ? 0 : AT(Statement, site->statement)->id);
  commit("]");
}

void on_site(Thread *thread, Site *site, Registers *registers, ucontext_t *context) {
  Function *function = AT(Function, site->function);
  if (site->cfa_register < 0 || site->cfa_register >= CFA - 1) return back_off(site);
  word cfa = registers->value[CFA] = registers->value[site->cfa_register] + (word)(long)site->cfa_offset;
  registers->known |= 1 << CFA;
  /* A handler's stack may lie above the one that it interrupted. */
  Frame *frame = top_of(thread);
  word handlers = (word)context->uc_stack.ss_sp, size = context->uc_stack.ss_size;
  if (!frame || cfa - handlers > size || frame->cfa - handlers <= size) leave_frames(thread, cfa);
  frame = top_of(thread);
  int is_entry = site->flags & ENTRY;
  if (frame && frame->cfa == cfa && (frame->site->function != site->function || (is_entry && !(site->flags & LOOP_HEAD))))
    leave_frames(thread, cfa + 1);
  frame = thread->depth && top_of(thread)->cfa == cfa ? top_of(thread) : NULL;
  /* Clean-up code has the lines of the statements whose values it drops. */
  if (thread->thrown.is_unwinding && (frame ? frame->id <= thread->thrown.newest_call : !is_entry) && !(site->flags & RETURN)) return;

  int is_step = site->statement && (!frame || frame->statement != AT(Statement, site->statement) || site->flags & REPEATS);
  if (frame && (is_step || site->flags & CLEAN_UP)) end_step(thread, frame, site, registers);
  if (is_entry && !frame && function->test) enter_test_function(thread, function);
  if (is_step && function->role != PLAIN) begin_statement_budget(site);
  if (site->state == LENT) set_function_state(site, 0, LENT, OFF);
  if (site->state == OFF) return;
  if (!may_record(site) && !(is_entry && function->test)) {
    if (!(site->flags & RETURN) || (!frame && (!function->open || site->hits > 2000))) return back_off(site);
    is_entry = is_step = 0;
  }
  /* The frames that a failure is in must fit. */
  if (!frame && (is_entry || is_step) && thread->depth < MAX_FRAMES - 2 * MAX_UNWOUND) {
    catch_up_with_caller(thread, cfa);
    frame = begin_call(thread, site, registers, !is_entry);
  }
  if (!frame) return;
  if (is_step) before_step(thread, frame), step(thread, frame, site, registers);
  if (site->flags & RETURN) end_step(thread, frame, site, registers), end_call(thread, frame, registers, context);
}
