#include "symbols/dw_index.h"

#include <dwarf.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_SCOPE = 32, OUTER_FUNCTIONS = 1, ALL_FUNCTIONS = 2 };

// Out of memory, a range is left out.
static void add_range(ks_ranges *ranges, ks_range range) {
  if (ranges->count == ranges->room) {
    ks_range *more = reallocarray(ranges->at, 2 * ranges->room + 64, sizeof *more);
    if (!more) return;
    *ranges = (ks_ranges){more, ranges->count, 2 * ranges->room + 64, ranges->effort};
  }
  ranges->at[ranges->count++] = range;
}

static int by_start(const void *a, const void *b) {
  const ks_range *left = a, *right = b;
  return (left->start > right->start) - (left->start < right->start);
}

static void sort(ks_ranges *ranges, int effort) {
  if (ranges->count) qsort(ranges->at, ranges->count, sizeof *ranges->at, by_start);
  ranges->effort = effort;
}

static ks_range *range_at(const ks_ranges *ranges, uint64_t address) {
  size_t low = 0;
  for (size_t high = ranges->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (ranges->at[middle].start <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && address < ranges->at[low - 1].end ? &ranges->at[low - 1] : NULL;
}

// A function that the linker dropped keeps its debug information, at address 0 or 1.
static void add_ranges_of(ks_ranges *ranges, Dwarf_Die *die) {
  Dwarf_Addr base, start, end;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
    if (start > 1) add_range(ranges, (ks_range){start, end, .die = *die});
}

// Of several names for one function, the usual one has the fewest underscores in front, and then
// the fewest letters: pow, and not __pow or powf64.
static bool is_more_usual(const char *name, const char *other) {
  size_t own = strspn(name, "_"), others = strspn(other, "_");
  return own == others ? strcspn(name, "@") < strcspn(other, "@") : own < others;
}

const char *ks_dw_symbol_at(ks_symbol_file *file, uint64_t address) {
  for (int i = file->symbols.effort ? 0 : dwfl_module_getsymtab(file->module); i-- > 1;) {
    GElf_Sym symbol;
    GElf_Addr start;
    const char *name = dwfl_module_getsym_info(file->module, i, &symbol, &start, NULL, NULL, NULL);
    if (name && symbol.st_size && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
      add_range(&file->symbols, (ks_range){start, start + symbol.st_size, .symbol = name});
  }
  if (!file->symbols.effort) sort(&file->symbols, 1);
  const ks_range *last = range_at(&file->symbols, address), *best = last;
  for (const ks_range *alias = last;
       last && alias > file->symbols.at && (--alias)->start == last->start;)
    if (is_more_usual(alias->symbol, best->symbol)) best = alias;
  return best ? best->symbol : NULL;
}

uint64_t ks_dw_entry_before(ks_symbol_file *file, uint64_t address) {
  enum { HEADER_WORDS = 3 };
  Dwarf_Addr bias;
  Elf *elf = dwfl_module_getelf(file->module, &bias);
  GElf_Phdr segment = {0};
  for (int i = 0; elf && gelf_getphdr(elf, i, &segment) && segment.p_type != PT_GNU_EH_FRAME; i++)
    continue;
  Elf_Data *index =
      segment.p_type == PT_GNU_EH_FRAME
          ? elf_getdata_rawchunk(elf, (int64_t)segment.p_offset, segment.p_filesz, ELF_T_SWORD)
          : NULL;
  if (!index || index->d_size < HEADER_WORDS * sizeof(int32_t)) return address;
  const int32_t *pairs = (const int32_t *)index->d_buf + HEADER_WORDS;
  size_t low = 0;
  for (size_t high = (index->d_size / sizeof *pairs - HEADER_WORDS) / 2; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (bias + segment.p_vaddr + pairs[2 * middle] <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 ? bias + segment.p_vaddr + pairs[2 * low - 2] : address;
}

ks_range *ks_dw_unit_at(ks_symbol_file *file, uint64_t address, Dwarf_Addr *bias) {
  Dwarf *dwarf = dwfl_module_getdwarf(file->module, bias);
  Dwarf_Die unit;
  for (Dwarf_CU *at = NULL; dwarf && !file->units.effort &&
                            dwarf_get_units(dwarf, at, &at, NULL, NULL, &unit, NULL) == 0;) {
    size_t first = file->units.count;
    add_ranges_of(&file->units, &unit);
    ks_ranges *functions = file->units.count > first ? calloc(1, sizeof *functions) : NULL;
    for (size_t i = first; i < file->units.count; i++) file->units.at[i].functions = functions;
    if (functions) file->units.at[first].owns_functions = true;
  }
  if (!file->units.effort) sort(&file->units, 1);
  return dwarf ? range_at(&file->units, address - *bias) : NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_SCOPE
static void gather_functions(ks_ranges *functions, Dwarf_Die *scope, int effort, int depth) {
  Dwarf_Die child;
  for (int end = dwarf_child(scope, &child); !end && depth < DEEPEST_SCOPE;
       end = dwarf_siblingof(&child, &child)) {
    int tag = dwarf_tag(&child);
    if (tag == DW_TAG_subprogram) add_ranges_of(functions, &child);
    if (tag == DW_TAG_namespace || tag == DW_TAG_module ||
        (effort == ALL_FUNCTIONS && tag != DW_TAG_inlined_subroutine))
      gather_functions(functions, &child, effort, depth + 1);
  }
}

// Most functions lie at the top of their unit, and the rest is long to read.
bool ks_dw_function_at(ks_range *unit, uint64_t address, Dwarf_Die *function) {
  ks_ranges *functions = unit->functions;
  const ks_range *found = NULL;
  while (functions && !(found = range_at(functions, address)) &&
         functions->effort < ALL_FUNCTIONS) {
    Dwarf_Die top = unit->die, split = {0};
    uint8_t type = 0;
    dwarf_cu_info(top.cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    functions->count = 0;
    gather_functions(functions, type == DW_UT_skeleton && split.cu ? &split : &top,
                     functions->effort + 1, 0);
    sort(functions, functions->effort + 1);
  }
  if (found) *function = found->die;
  return found;
}

static Dwarf_Die declaration_of(Dwarf_Die die) {
  Dwarf_Attribute link;
  for (int step = 0; step < DEEPEST_SCOPE; step++)
    if (!(dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
          dwarf_attr(&die, DW_AT_specification, &link)) ||
        !dwarf_formref_die(&link, &die))
      break;
  return die;
}

// Entries lie in the order of their tree, so the scope is the last child that starts no later.
static bool scope_of(Dwarf_Die *die, Dwarf_Die *scope) {
  Dwarf_Die child, next;
  for (dwarf_diecu(die, scope, NULL, NULL); dwarf_child(scope, &child) == 0; *scope = child) {
    while (dwarf_siblingof(&child, &next) == 0 && (char *)next.addr <= (char *)die->addr)
      child = next;
    if (child.addr == die->addr) return true;
  }
  return false;
}

// A lambda or a static function has no mangled name, so its scopes are spelled out.
// NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST_SCOPE
static void put_scoped_name(FILE *out, Dwarf_Die die, int depth) {
  Dwarf_Die scope;
  die = declaration_of(die);
  int tag = dwarf_tag(&die);
  if (tag == DW_TAG_compile_unit || tag == DW_TAG_partial_unit) return;
  if (depth < DEEPEST_SCOPE && scope_of(&die, &scope)) put_scoped_name(out, scope, depth + 1);
  const char *name = dwarf_diename(&die);
  if (!name && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)) name = "{lambda}";
  // GCC nests the body of an OpenMP construct in its function, and repeats that name.
  if (name && ftell(out) > 0 && strstr(name, "._omp_fn.")) return;
  if (name) fprintf(out, "%s%s", ftell(out) > 0 ? "::" : "", name);
}

typedef struct {
  const void *entry;
  char *text;
} known_name;

static int by_entry(const void *a, const void *b) {
  const char *left = ((const known_name *)a)->entry, *right = ((const known_name *)b)->entry;
  return (left > right) - (left < right);
}

static void free_name(void *name) {
  free(((known_name *)name)->text);
  free(name);
}

const char *ks_dw_name_of(ks_symbol_file *file, Dwarf_Die *function) {
  Dwarf_Attribute attribute;
  const char *mangled =
      dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute));
  if (!mangled) mangled = dwarf_diename(function); // as for the body of an OpenMP construct
  if (mangled && strncmp(mangled, "_Z", 2) == 0) return mangled;
  known_name wanted = {declaration_of(*function).addr, NULL},
             **found = tfind(&wanted, &file->names, by_entry);
  if (found) return (*found)->text;
  size_t size;
  known_name *added = malloc(sizeof *added);
  FILE *out = added ? open_memstream(&wanted.text, &size) : NULL;
  if (out) {
    put_scoped_name(out, *function, 0);
    fclose(out);
  }
  if (added) *added = wanted;
  if (!added || tsearch(added, &file->names, by_entry)) return wanted.text;
  free_name(added);
  return NULL;
}

void ks_dw_index_free(ks_symbol_file *file) {
  for (size_t i = 0; i < file->units.count; i++) {
    if (!file->units.at[i].owns_functions) continue;
    free(file->units.at[i].functions->at);
    free(file->units.at[i].functions);
  }
  free(file->units.at);
  free(file->symbols.at);
  tdestroy(file->names, free_name);
}
