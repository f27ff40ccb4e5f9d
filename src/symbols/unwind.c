#include "symbols/unwind.h"

#include "base/hash_table.h"
#include "symbols/peek.h"
#include "symbols/unwind_plugin.h"

#include <errno.h>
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

size_t ks_unwind(ks_registers registers, uintptr_t stack_end,
                 uintptr_t addresses[KS_DEEPEST_STACK]) {
  const ks_unwind_plugin *unwinder = KS_ACQUIRE(plugin);
  ks_peeker stack;
  stack.safe_start = registers.stack_pointer;
  stack.safe_end = stack_end;
  stack.copied = 0;
  size_t count = 0;
  for (const ks_module *module = NULL; count < KS_DEEPEST_STACK;) {
    addresses[count++] = registers.pc;
    if (!module || registers.pc < module->start || registers.pc >= module->end)
      module = ks_module_at(registers.pc);
    if (!module || !unwinder) break;
    ks_unwind_rule rule = rule_at(unwinder, module, registers.pc);
    if (!rule.has_caller || !step_to_caller(&rule, &stack, &registers)) break;
  }
  return count;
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
