// libunwind takes one step on made-up registers, and what it does with them is the rule.
#include "symbols/unwind_plugin.h"

#include "symbols/peek.h"

#include <libunwind.h>

#if defined __aarch64__
enum {
  FRAME_REGISTER = UNW_AARCH64_X29,
  LINK_REGISTER = UNW_AARCH64_X30,
  PC_REGISTER = UNW_AARCH64_PC
};
#else
enum { FRAME_REGISTER = UNW_X86_64_RBP, LINK_REGISTER = -1, PC_REGISTER = UNW_REG_IP };
#endif

// Exported for profilers, but in no header.
int UNW_OBJ(dwarf_search_unwind_table)(unw_addr_space_t, unw_word_t, unw_dyn_info_t *,
                                       unw_proc_info_t *, int, void *);

// Made-up values lie far above any address, and far apart.
#define MADE_UP ((unw_word_t)1 << 62)
enum { BASE_SHIFT = 32, LARGEST_OFFSET = 1 << 27 };

typedef struct {
  const ks_module *module;
  uintptr_t pc;
  ks_unwind_rule rule;
  ks_peeker peeker;
} step;

static unw_addr_space_t space;

static unw_word_t made_up(unsigned base) {
  return MADE_UP + ((unw_word_t)base << BASE_SHIFT) + LARGEST_OFFSET;
}

static bool decode(const step *s, unw_word_t word, ks_unwind_value *value) {
  unw_word_t base = (word - MADE_UP) >> BASE_SHIFT;
  if (base >= KS_FIRST_LOAD + (unw_word_t)s->rule.load_count ||
      (uint32_t)word >= 2 * LARGEST_OFFSET)
    return false;
  *value = (ks_unwind_value){(int32_t)(word - made_up((unsigned)base)), (uint32_t)base};
  return true;
}

static int access_memory(unw_addr_space_t unused, unw_word_t address, unw_word_t *word,
                         int is_write, void *argument) {
  step *s = argument;
  if (is_write) return -UNW_EINVAL;
  if (address < MADE_UP) return ks_peek(&s->peeker, address, word) ? 0 : -UNW_EINVAL;
  if (s->rule.load_count == KS_MOST_LOADS ||
      !decode(s, address, &s->rule.loads[s->rule.load_count]))
    return -UNW_EINVAL;
  *word = made_up(KS_FIRST_LOAD + s->rule.load_count++);
  return 0;
}

static int access_register(unw_addr_space_t unused, unw_regnum_t number, unw_word_t *word,
                           int is_write, void *argument) {
  if (number == PC_REGISTER)
    *word = ((step *)argument)->pc;
  else if (number == UNW_REG_SP)
    *word = made_up(KS_STACK_POINTER);
  else if (number == FRAME_REGISTER)
    *word = made_up(KS_FRAME_POINTER);
  else if (number == LINK_REGISTER)
    *word = made_up(KS_LINK_REGISTER);
  else
    return -UNW_EBADREG;
  return 0;
}

static bool read_32_bits(step *s, uintptr_t address, uint32_t *value) {
  uintptr_t word;
  if (!ks_peek(&s->peeker, address & ~(uintptr_t)7, &word)) return false;
  *value = (uint32_t)(word >> address % 8 * 8);
  return true;
}

// Any failure is an error, or libunwind would go on to guess.
static int find_procedure(unw_addr_space_t unused, unw_word_t pc, unw_proc_info_t *procedure,
                          int needs_rules, void *argument) {
  // Version 1, a relative pointer, a 32-bit count, and pairs of 32-bit offsets: what linkers write.
  const uint32_t usual_header = 0x3b031b01;
  step *s = argument;
  uintptr_t index = s->module->unwind_index;
  uint32_t header, count;
  if (!read_32_bits(s, index, &header) || header != usual_header ||
      !read_32_bits(s, index + 8, &count))
    return -UNW_EINVAL;
  unw_dyn_info_t table = {
      .start_ip = s->module->start,
      .end_ip = s->module->end,
      .format = UNW_INFO_FORMAT_REMOTE_TABLE,
      .u.rti = {.segbase = index, .table_len = count, .table_data = index + 12}};
  return UNW_OBJ(dwarf_search_unwind_table)(space, pc, &table, procedure, needs_rules, s) < 0
             ? -UNW_EINVAL
             : 0;
}

static int has_no_registered_code(unw_addr_space_t unused, unw_word_t *list, void *argument) {
  return -UNW_ENOINFO;
}

static void release_procedure(unw_addr_space_t unused, unw_proc_info_t *procedure, void *argument) {
}

static bool open_space(void) {
  unw_accessors_t accessors = {.find_proc_info = find_procedure,
                               .put_unwind_info = release_procedure,
                               .get_dyn_info_list_addr = has_no_registered_code,
                               .access_mem = access_memory,
                               .access_reg = access_register};
  space = unw_create_addr_space(&accessors, 0);
  return space && unw_set_caching_policy(space, UNW_CACHE_NONE) == 0;
}

static bool take_register(unw_cursor_t *cursor, step *s, int number, ks_unwind_value *value) {
  unw_word_t word;
  return unw_get_reg(cursor, number, &word) == 0 && decode(s, word, value);
}

static ks_unwind_rule rule_at(const ks_module *module, uintptr_t pc) {
  step s = {.module = module, .pc = pc};
  if (module->is_program)
    s.peeker =
        (ks_peeker){.safe_start = module->start, .safe_end = module->end}; // it is never closed
  unw_cursor_t cursor;
  s.rule.has_caller = module->unwind_index && unw_init_remote(&cursor, space, &s) == 0 &&
                      unw_step(&cursor) > 0 && take_register(&cursor, &s, UNW_REG_IP, &s.rule.pc) &&
                      take_register(&cursor, &s, UNW_REG_SP, &s.rule.stack_pointer) &&
                      take_register(&cursor, &s, FRAME_REGISTER, &s.rule.frame_pointer);
  return s.rule;
}

KS_EXPORT const ks_unwind_plugin kscope_plugin_unwind = {KS_PLUGIN_HEAD(ks_unwind_plugin),
                                                         open_space, rule_at};
