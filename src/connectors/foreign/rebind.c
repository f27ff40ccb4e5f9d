// Kokkos loads kscope globally, so when another tool calls its own kokkosp_* the loader has bound
// the call to kscope's. RTLD_DEEPBIND would prevent that, but it breaks C++ streams, sanitizers and
// replacements of malloc. So just those few entries of the tool's tables are put right.
#include "connectors/foreign/foreign.h"

#include "base/text.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  const struct link_map *object;
  uintptr_t start, end;
} read_only_range;

static int find_read_only(struct dl_phdr_info *loaded, size_t size, void *argument) {
  read_only_range *range = argument;
  uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
  for (size_t i = 0; i < loaded->dlpi_phnum && loaded->dlpi_addr == range->object->l_addr; i++) {
    const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
    if (segment->p_type != PT_GNU_RELRO) continue;
    range->start = (loaded->dlpi_addr + segment->p_vaddr) / page * page;
    range->end = (loaded->dlpi_addr + segment->p_vaddr + segment->p_memsz) / page * page;
  }
  return 0;
}

static uintptr_t dynamic_value(const struct link_map *object, ElfW(Sxword) tag) {
  for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag) return entry->d_un.d_val;
  return 0;
}

// glibc has added the load address to these already; other loaders have not.
static const void *dynamic_table(const struct link_map *object, ElfW(Sxword) tag) {
  uintptr_t address = dynamic_value(object, tag);
  return (const void *)(address && address < object->l_addr ? address + object->l_addr : address);
}

static void rebind_table(const struct link_map *object, ElfW(Sxword) table_tag,
                         ElfW(Sxword) size_tag) {
  const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
  const char *names = dynamic_table(object, DT_STRTAB);
  const ElfW(Rela) *table = dynamic_table(object, table_tag);
  for (size_t i = 0; table && i < dynamic_value(object, size_tag) / sizeof *table; i++) {
    const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
    if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
        ks_starts_with(names + symbol->st_name, "kokkosp_"))
      *(uintptr_t *)(object->l_addr + table[i].r_offset) = object->l_addr + symbol->st_value;
  }
}

void ks_rebind_own_hooks(const void *function) {
  Dl_info found;
  struct link_map *object;
  if (!dladdr1(function, &found, (void **)&object, RTLD_DL_LINKMAP)) return;
  read_only_range range = {.object = object};
  dl_iterate_phdr(find_read_only, &range);
  if (range.end > range.start &&
      mprotect((void *)range.start, range.end - range.start, PROT_READ | PROT_WRITE) != 0)
    return;
  rebind_table(object, DT_RELA, DT_RELASZ);
  rebind_table(object, DT_JMPREL, DT_PLTRELSZ);
  if (range.end > range.start) mprotect((void *)range.start, range.end - range.start, PROT_READ);
}
