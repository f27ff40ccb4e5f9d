#include "base/bindings.h"

#include <string.h>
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

static void store(const struct link_map *object, void *place, uintptr_t address) {
  read_only_range range = {.object = object};
  dl_iterate_phdr(find_read_only, &range);
  size_t size = range.end - range.start;
  bool is_read_only = (uintptr_t)place - range.start < size;
  if (is_read_only && mprotect((void *)range.start, size, PROT_READ | PROT_WRITE) != 0) return;
  memcpy(place, &address, sizeof address);
  if (is_read_only) mprotect((void *)range.start, size, PROT_READ);
}

static void rebind_table(const struct link_map *object, ks_binder *binder, ElfW(Sxword) table_tag,
                         size_t first, size_t size) {
  const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
  const char *names = dynamic_table(object, DT_STRTAB);
  const ElfW(Rela) *table = dynamic_table(object, table_tag);
  for (size_t i = first; table && i < size / sizeof *table; i++) {
    const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
    if (symbol == symbols || ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT) continue;
    void *place = (void *)(object->l_addr + table[i].r_offset);
    uintptr_t bound;
    memcpy(&bound, place, sizeof bound);
    uintptr_t wanted = binder(object, symbol, names + symbol->st_name, bound);
    if (wanted != bound) store(object, place, wanted);
  }
}

// The first DT_RELACOUNT relocations name no symbol.
void ks_rebind(const struct link_map *object, ks_binder *binder) {
  if (!object->l_ld) return;
  rebind_table(object, binder, DT_RELA, dynamic_value(object, DT_RELACOUNT),
               dynamic_value(object, DT_RELASZ));
  rebind_table(object, binder, DT_JMPREL, 0, dynamic_value(object, DT_PLTRELSZ));
}
