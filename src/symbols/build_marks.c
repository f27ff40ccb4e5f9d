// Kokkos makes three small functions for each kernel: begin_parallel_X, end_parallel_X and
// ParallelConstructName::get. An optimizer may keep the first, but it inlines the others.
#include "symbols/build_marks.h"

#include "base/intern.h"
#include "base/map.h"
#include "base/text.h"
#include "symbols/elf_file.h"
#include "symbols/units_plugin.h"

#include <elf.h>
#include <string.h>

#define IN_TOOLS "_ZN6Kokkos5Tools4Impl"
#define NAME_OF_KERNEL "_ZN6Kokkos4Impl21ParallelConstructNameI"
// Only with Kokkos_ENABLE_DEBUG does this constructor take the root of a list.
#define LISTED_RECORD "_ZN6Kokkos4Impl22SharedAllocationRecordIvvEC2EPS2_"

static const struct {
  const char *begin, *end;
} pairs[] = {{IN_TOOLS "18begin_parallel_for", IN_TOOLS "16end_parallel_for"},
             {IN_TOOLS "21begin_parallel_reduce", IN_TOOLS "19end_parallel_reduce"},
             {IN_TOOLS "19begin_parallel_scan", IN_TOOLS "17end_parallel_scan"}};

typedef struct {
  const char *name;
  uint64_t address, size;
  bool is_launch, is_unoptimized;
} function;

typedef KS_ARRAY(function) functions;

// The functions of Kokkos::Tools::Impl, or none if every name getter was inlined.
static functions read_symbols(ks_view file, ks_build_marks *marks) {
  ks_view symbols = ks_elf_section(file, ".symtab");
  marks->has_symbols = symbols.bytes;
  if (!symbols.bytes) symbols = ks_elf_section(file, ".dynsym");
  ks_view names = ks_elf_section(file, marks->has_symbols ? ".strtab" : ".dynstr");
  functions found = {0};
  if (!names.size || names.bytes[names.size - 1]) return found;
  bool has_name_getter = false;
  for (size_t at = 0; at + sizeof(Elf64_Sym) <= symbols.size; at += sizeof(Elf64_Sym)) {
    Elf64_Sym symbol;
    memcpy(&symbol, symbols.bytes + at, sizeof symbol);
    if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
        symbol.st_name >= names.size)
      continue;
    const char *name = names.bytes + symbol.st_name;
    if (ks_starts_with(name, IN_TOOLS))
      KS_APPEND(found, (function){name, symbol.st_value, .size = symbol.st_size});
    has_name_getter |= ks_starts_with(name, NAME_OF_KERNEL) &&
                       (ks_ends_with(name, "3getEv") || ks_ends_with(name, "3getB5cxx11Ev"));
    marks->has_debug_kokkos |= ks_starts_with(name, LISTED_RECORD);
  }
  if (!has_name_getter) found.count = 0;
  return found;
}

// The template arguments end before the return type, void or auto, and a reference parameter.
static ks_key arguments_of(const function *one, const char *prefix) {
  const char *arguments = one->name + strlen(prefix), *end = arguments + strlen(arguments);
  for (const char *at = arguments; (at = strchr(at, 'E')); at++)
    if (ks_starts_with(at, "EvR") || ks_starts_with(at, "EDaR")) end = at;
  return (ks_key){.number = ks_hash_bytes(arguments, (size_t)(end - arguments), 0)};
}

// Newer Kokkos gives a reduction's two functions different arguments. Those can be judged only
// together: if there are about as many ends as begins, no optimizer has left a begin behind.
static void judge_by_symbols(functions *all, const char *begin, const char *end) {
  ks_map ended = {0};
  size_t begins = 0, ends = 0;
  KS_EACH (one, *all) {
    begins += ks_starts_with(one->name, begin);
    if (!ks_starts_with(one->name, end)) continue;
    ends++;
    *ks_map_at(&ended, arguments_of(one, end)) = 1;
  }
  bool all_end = begins <= ends + ends / 20;
  KS_EACH (one, *all) {
    if (!ks_starts_with(one->name, begin)) continue;
    one->is_launch = true;
    one->is_unoptimized = all_end || ks_map_find(&ended, arguments_of(one, begin));
  }
  ks_map_free(&ended);
}

// The compiler's own word overrules the symbols, as for -O2 -fno-inline. The last -O counts. GCC
// lists its flags unless it is told not to, and Clang only when asked.
static bool judge_by_producer(const char *producer, bool if_unsaid) {
  const char *level = NULL;
  for (const char *at = producer; (at = strstr(at, " -O")); at++) level = at + strlen(" -O");
  if (level) return *level == '0';
  return if_unsaid || (ks_starts_with(producer, "GNU C++") && strstr(producer, " -g"));
}

static void list_unoptimized(ks_build_marks *marks, const functions *all, const char *debug_path) {
  ks_error can_do_without;
  const ks_units_plugin *units =
      debug_path ? ks_plugin_open("units", sizeof *units, &can_do_without) : NULL;
  void *file = units ? units->open(debug_path) : NULL;
  KS_EACH (one, *all) {
    if (!one->is_launch) continue;
    ks_unit unit = file ? units->unit_at(file, one->address) : (ks_unit){0};
    if (judge_by_producer(unit.producer ? unit.producer : "", one->is_unoptimized))
      KS_APPEND(marks->unoptimized, (ks_launch_code){one->address, one->size,
                                                     ks_intern(unit.source ? unit.source : "")});
  }
  if (file) units->close(file);
}

ks_build_marks ks_build_marks_of(const char *path) {
  ks_build_marks marks = {0};
  ks_view file = ks_elf_map(path);
  functions all = read_symbols(file, &marks);
  for (size_t i = 0; i < KS_COUNT(pairs); i++) judge_by_symbols(&all, pairs[i].begin, pairs[i].end);
  if (all.count)
    list_unoptimized(&marks, &all, ks_elf_section(file, ".debug_info").bytes ? path : NULL);
  free(all.at);
  ks_elf_unmap(file);
  return marks;
}

bool ks_checks_bounds(const char *path) {
  ks_view file = ks_elf_map(path), constants = ks_elf_section(file, ".rodata");
  bool checks = ks_view_holds(constants, "View bounds error of view") ||
                ks_view_holds(constants, "View ERROR: out of bounds access");
  ks_elf_unmap(file);
  return checks;
}
