#include "symbols/dw_index.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool belongs_to(Dwfl_Module *module, int descriptor) {
  const unsigned char *own;
  const void *other;
  GElf_Addr unused;
  int size = dwfl_module_build_id(module, &own, &unused);
  Elf *elf = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
  bool agrees = elf && dwelf_elf_gnu_build_id(elf, &other) == size && size > 0 &&
                memcmp(own, other, size) == 0;
  elf_end(elf);
  return agrees;
}

// By build id, and then by the link that objcopy leaves. The standard search may ask a server on
// the network.
static int find_debug_file(Dwfl_Module *module, void **own, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found) {
  static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {"/usr/lib/debug", ""}};
  int descriptor =
      dwfl_build_id_find_debuginfo(module, own, name, base, path, link, checksum, found);
  const char *slash = path && link ? strrchr(path, '/') : NULL;
  for (size_t i = 0; slash && descriptor < 0 && i < KS_COUNT(places); i++) {
    char candidate[PATH_MAX];
    snprintf(candidate, sizeof candidate, "%s%.*s%s/%s", places[i][0], (int)(slash - path), path,
             places[i][1], link);
    int opened = open(candidate, O_RDONLY | O_CLOEXEC);
    if (opened >= 0 && belongs_to(module, opened)) {
      descriptor = opened;
      *found = strdup(candidate);
    } else if (opened >= 0) {
      close(opened);
    }
  }
  return descriptor;
}

static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_linux_proc_find_elf,
                                         .find_debuginfo = find_debug_file};

static ks_code_frame line_at(ks_range *unit, Dwarf_Addr address) {
  ks_code_frame frame = {0};
  Dwarf_Line *line = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
  if (line && dwarf_lineno(line, &frame.line) == 0) frame.file = dwarf_linesrc(line, NULL, NULL);
  return frame;
}

static ks_code_frame call_site_of(Dwarf_Die *inlined) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0, line = 0;
  Dwarf_Die unit;
  Dwarf_Files *files = NULL;
  dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file);
  dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line);
  dwarf_getsrcfiles(dwarf_diecu(inlined, &unit, NULL, NULL), &files, NULL);
  return (ks_code_frame){.file = dwarf_filesrc(files, file, NULL, NULL), .line = (int)line};
}

static bool enter_scope_at(Dwarf_Die *scope, Dwarf_Addr address) {
  Dwarf_Die child;
  for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
    int tag = dwarf_tag(&child);
    if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
        dwarf_haspc(&child, address) <= 0)
      continue;
    *scope = child;
    return true;
  }
  return false;
}

// The function, and then each that was inlined into the one before.
static size_t functions_at(ks_range *unit, Dwarf_Addr address, Dwarf_Die *functions) {
  Dwarf_Die scope;
  if (!unit || !ks_dw_function_at(unit, address, &scope)) return 0;
  size_t count = 0;
  do
    if (dwarf_tag(&scope) != DW_TAG_lexical_block) functions[count++] = scope;
  while (count < KS_DEEPEST_INLINING && enter_scope_at(&scope, address));
  return count;
}

static bool is_stub(ks_symbol_file *file, Dwarf_Addr address) {
  Dwarf_Addr bias;
  size_t names;
  GElf_Shdr header;
  Elf *elf = dwfl_module_getelf(file->module, &bias);
  for (Elf_Scn *section = NULL; elf_getshdrstrndx(elf, &names) == 0 &&
                                (section = elf_nextscn(elf, section)) &&
                                gelf_getshdr(section, &header);) {
    const char *name = elf_strptr(elf, names, header.sh_name);
    if (name && strncmp(name, ".plt", 4) == 0 && address - bias - header.sh_addr < header.sh_size)
      return true;
  }
  return false;
}

static size_t frames_at(ks_symbol_file *file, uint64_t address, bool wants_lines,
                        ks_code_frame frames[KS_DEEPEST_INLINING]) {
  Dwarf_Addr bias = 0;
  Dwarf_Die functions[KS_DEEPEST_INLINING];
  ks_range *unit = wants_lines ? ks_dw_unit_at(file, address, &bias) : NULL;
  size_t count = functions_at(unit, address - bias, functions);
  frames[0] = line_at(unit, address - bias);
  for (size_t i = 0; i < count; i++) {
    if (i > 0) frames[i] = call_site_of(&functions[count - i]);
    frames[i].name = ks_dw_name_of(file, &functions[count - 1 - i]);
  }
  ks_code_frame *outermost = &frames[count ? count - 1 : 0];
  if (!outermost->name || !*outermost->name) outermost->name = ks_dw_symbol_at(file, address);
  if (!outermost->name && is_stub(file, address)) return 0;
  if (!outermost->name) outermost->entry = ks_dw_entry_before(file, address);
  return KS_MAX(count, 1);
}

static void close_file(ks_symbol_file *file) {
  ks_dw_index_free(file);
  dwfl_end(file->session);
  free(file);
}

// It is placed at the addresses that it was linked for.
static ks_symbol_file *open_file(const char *path) {
  ks_symbol_file *file = calloc(1, sizeof *file);
  if (!file) return NULL;
  file->session = dwfl_begin(&callbacks);
  file->module = dwfl_report_elf(file->session, path, path, -1, 0, true);
  if (file->module && dwfl_report_end(file->session, NULL, NULL) == 0) return file;
  close_file(file);
  return NULL;
}

static size_t build_id(ks_symbol_file *file, const unsigned char **bytes) {
  GElf_Addr unused;
  int size = dwfl_module_build_id(file->module, bytes, &unused);
  return (size_t)KS_MAX(size, 0);
}

static ks_symbol_file *loaded_file_at(uintptr_t address) {
  static Dwfl *process;
  if (!process && !(process = dwfl_begin(&callbacks))) return NULL;
  if (!dwfl_addrmodule(process, address)) { // the program has opened a library since the last look
    dwfl_report_begin(process);
    dwfl_linux_proc_report(process, getpid());
    dwfl_report_end(process, NULL, NULL);
  }
  Dwfl_Module *module = dwfl_addrmodule(process, address);
  void **kept = NULL;
  dwfl_module_info(module, &kept, NULL, NULL, NULL, NULL, NULL, NULL);
  if (kept && !*kept && (*kept = calloc(1, sizeof(ks_symbol_file))))
    ((ks_symbol_file *)*kept)->module = module;
  return kept ? *kept : NULL;
}

static ks_place look_up(uintptr_t address) {
  ks_symbol_file *file = loaded_file_at(address);
  if (!file) return (ks_place){0};
  Dwarf_Addr bias = 0;
  ks_range *unit = ks_dw_unit_at(file, address, &bias);
  ks_code_frame frame = line_at(unit, address - bias);
  return (ks_place){dwfl_module_addrname(file->module, address), frame.file, frame.line};
}

KS_EXPORT const ks_dw_plugin kscope_plugin_dw = {
    KS_PLUGIN_HEAD(ks_dw_plugin), look_up, open_file, build_id, frames_at, close_file};
