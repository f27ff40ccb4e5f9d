#include "symbols/unwind.h"

#include "base/hash_table.h"
#include "symbols/peek.h"
#include "symbols/unwind_plugin.h"

#include <errno.h>
#include <sys/auxv.h>
#include <ucontext.h>

enum { CACHED_RULES = 1 << 13, RULE_WORDS = sizeof(ks_unwind_rule) / sizeof(uint64_t) };

// Threads and handlers share it with no lock: an entry that is half written fails its check.
static struct { _Atomic uint64_t check, words[RULE_WORDS]; } cache[CACHED_RULES];
static _Atomic(const ks_unwind_plugin *) plugin;

static ks_unwind_rule rule_at(const ks_unwind_plugin *unwinder, const ks_module *module,
                              uintptr_t pc) {
  uint64_t key = ks_hash_mix(pc, (uintptr_t)module), words[RULE_WORDS];
  __typeof__(&*cache) entry = &cache[key % CACHED_RULES];
  ks_unwind_rule rule;
  _Static_assert(sizeof rule == sizeof words, "a rule is whole words");
  for (size_t i = 0; i < RULE_WORDS; i++) words[i] = KS_GET(entry->words[i]);
  memcpy(&rule, words, sizeof rule);
  if (KS_GET(entry->check) == ks_hash_bytes(words, sizeof words, key)) return rule;
  rule = unwinder->rule_at(module, pc);
  memcpy(words, &rule, sizeof rule);
  for (size_t i = 0; i < RULE_WORDS; i++) KS_SET(entry->words[i], words[i]);
  KS_SET(entry->check, ks_hash_bytes(words, sizeof words, key));
  return rule;
}

static bool step_to_caller(const ks_unwind_rule *rule, ks_peeker *stack, ks_registers *registers) {
  const uintptr_t address_bits = ((uintptr_t)1 << 48) - 1; // ARM signs return addresses above them
  uintptr_t values[KS_FIRST_LOAD + KS_MOST_LOADS] = {
      registers->stack_pointer, registers->frame_pointer, registers->link_register};
#define VALUE(value) (values[(value).base] + (uintptr_t)(value).offset)
  for (size_t i = 0; i < rule->load_count; i++)
    if (!ks_peek(stack, VALUE(rule->loads[i]), &values[KS_FIRST_LOAD + i])) return false;
  uintptr_t return_address = VALUE(rule->pc) & address_bits;
  *registers =
      (ks_registers){return_address - 1, VALUE(rule->stack_pointer), VALUE(rule->frame_pointer), 0};
  return return_address != 0;
}

// Leaves the registers at the last frame.
static size_t walk(ks_registers *registers, uintptr_t stack_end, uintptr_t *addresses,
                   size_t room) {
  const ks_unwind_plugin *unwinder = KS_ACQUIRE(plugin);
  ks_peeker stack;
  stack.safe_start = registers->stack_pointer;
  stack.safe_end = stack_end;
  stack.copied = 0;
  size_t count = 0;
  for (const ks_module *module = NULL; count < room;) {
    addresses[count++] = registers->pc;
    if (!module || registers->pc < module->start || registers->pc >= module->end)
      module = ks_module_at(registers->pc);
    if (!module || !unwinder) break;
    ks_unwind_rule rule = rule_at(unwinder, module, registers->pc);
    if (!rule.has_caller || !step_to_caller(&rule, &stack, registers)) break;
  }
  return count;
}

size_t ks_unwind(ks_registers registers, uintptr_t stack_end,
                 uintptr_t addresses[KS_DEEPEST_STACK]) {
  return walk(&registers, stack_end, addresses, KS_DEEPEST_STACK);
}

static bool is_program_entry(uintptr_t pc) {
  enum { LONGEST_ENTRY = 128 };
  return pc - getauxval(AT_ENTRY) < LONGEST_ENTRY;
}

// Where the call that returns to an address went, or 0 if only a register knew.
static uintptr_t target_of_call(uintptr_t return_address) {
#if defined __x86_64__
  enum { CALL = 0xe8, INDIRECT = 0xff, CALL_THROUGH = 0x15, JUMP_THROUGH = 0x25, BOUND = 0xf2 };
  unsigned char code[12];
  int32_t offset;
  if (!ks_peek_bytes(return_address - 6, code, 6)) return 0;
  memcpy(&offset, code + 2, sizeof offset);
  uintptr_t target = return_address + (uintptr_t)offset, slot = target;
  if (code[1] == CALL) { // of the function, or of a stub in the PLT
    if (!ks_peek_bytes(target, code, sizeof code)) return 0;
    size_t at = memcmp(code, "\xf3\x0f\x1e\xfa", 4) == 0 ? 4 : 0; // endbr64
    at += code[at] == BOUND;
    if (code[at] != INDIRECT || code[at + 1] != JUMP_THROUGH) return target;
    memcpy(&offset, code + at + 2, sizeof offset);
    slot = target + at + 6 + (uintptr_t)offset;
  } else if (code[0] != INDIRECT || code[1] != CALL_THROUGH) {
    return 0;
  }
  return ks_peek_bytes(slot, &target, sizeof target) ? target : 0;
#else
  return 0;
#endif
}

// By the module's index of unwinding rules: three words, and then sorted pairs of offsets.
static uintptr_t start_of_function(uintptr_t pc) {
  const ks_module *module = ks_module_at(pc);
  uintptr_t index = module ? module->unwind_index : 0, start = 0;
  uint32_t low = 0, high;
  if (!index || !ks_peek_bytes(index + 8, &high, sizeof high)) return 0;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    int32_t offset;
    if (!ks_peek_bytes(index + 12 + 8 * (uintptr_t)middle, &offset, sizeof offset)) return 0;
    if (index + (uintptr_t)offset <= pc)
      start = index + (uintptr_t)offset, low = middle + 1;
    else
      high = middle;
  }
  return start;
}

// A frame pointer points at the caller's, with the return address after it. Locals hold stale pairs
// too, so a pair must lead all the way to the program's entry, and best be of a call of this code.
static uintptr_t find_frame_pointer(ks_registers last, uintptr_t *scratch, size_t room) {
  enum { LARGEST_FRAME = 16384, MOST_WALKS = 16 };
  ks_peeker stack = {0};
  uintptr_t function = start_of_function(last.pc), first = 0, return_address;
  if (!function) return 0;
  int walks = 0;
  for (uintptr_t at = last.stack_pointer;
       at < last.stack_pointer + LARGEST_FRAME && walks < MOST_WALKS &&
       ks_peek(&stack, at + sizeof at, &return_address);
       at += sizeof at) {
    if (!ks_module_at(return_address)) continue;
    ks_registers tried = last;
    tried.frame_pointer = at;
    size_t count = walk(&tried, 0, scratch, room);
    if (!is_program_entry(scratch[count - 1])) continue;
    if (target_of_call(return_address) == function) return at;
    if (walks++ == 0) first = at;
  }
  return first;
}

size_t ks_unwind_sleeper(ks_registers registers, uintptr_t addresses[KS_DEEPEST_STACK]) {
  size_t last = walk(&registers, 0, addresses, KS_DEEPEST_STACK) - 1,
         room = KS_DEEPEST_STACK - last;
  if (registers.frame_pointer || room == 1 || is_program_entry(addresses[last])) return last + 1;
  registers.frame_pointer = find_frame_pointer(registers, addresses + last, room);
  return last + walk(&registers, 0, addresses + last, room);
}

ks_registers ks_registers_of_signal(const void *context) {
#if defined __x86_64__
  const greg_t *saved = ((const ucontext_t *)context)->uc_mcontext.gregs;
  return (ks_registers){saved[REG_RIP], saved[REG_RSP], saved[REG_RBP], 0};
#elif defined __aarch64__
  const mcontext_t *saved = &((const ucontext_t *)context)->uc_mcontext;
  return (ks_registers){saved->pc, saved->sp, saved->regs[29], saved->regs[30]};
#else
  return (ks_registers){0};
#endif
}

bool ks_unwinder_open(ks_error *error) {
  ks_peeker peeker = {0};
  uintptr_t word;
  if (!ks_peek(&peeker, (uintptr_t)cache, &word))
    return KS_FAIL(error, "process_vm_readv: %s", strerror(errno));
  const ks_unwind_plugin *opened = ks_plugin_open("unwind", sizeof *opened, error);
  if (!opened || !(opened->open() || KS_FAIL(error, "libunwind did not start"))) return false;
  KS_PUBLISH(plugin, opened);
  return true;
}
