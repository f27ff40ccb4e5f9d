#include "symbols/modules.h"

#include "base/intern.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_BUILD_ID = 32, MOST_MODULES = 4096, LISTS = 4 };

typedef struct {
  uint8_t bytes[LONGEST_BUILD_ID];
  size_t size;
} build_id;

static size_t padded(size_t size, size_t alignment) {
  return (size + alignment - 1) / alignment * alignment;
}

static build_id build_id_of(const struct dl_phdr_info *module) {
  build_id id = {0};
  for (const ElfW(Phdr) *segment = module->dlpi_phdr;
       segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
    const char *at = (const char *)(module->dlpi_addr + segment->p_vaddr),
               *end = at + segment->p_memsz;
    size_t alignment = KS_MAX(segment->p_align, 4);
    while (segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= end) {
      const ElfW(Nhdr) *note = (const void *)at;
      const char *content = at + padded(sizeof *note + note->n_namesz, alignment);
      at = content + padded(note->n_descsz, alignment);
      if (at > end || note->n_type != NT_GNU_BUILD_ID || note->n_namesz != sizeof "GNU") continue;
      id.size = KS_MIN(note->n_descsz, sizeof id.bytes);
      memcpy(id.bytes, content, id.size);
    }
  }
  return id;
}

void ks_module_identity(char text[KS_IDENTITY_SIZE], const char *path, const void *id,
                        size_t size) {
  struct stat file;
  *text = '\0';
  if (!size && stat(path, &file) == 0)
    snprintf(text, KS_IDENTITY_SIZE, "%lld-%lld.%ld", (long long)file.st_size,
             (long long)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
  for (size_t i = 0; i < KS_MIN(size, LONGEST_BUILD_ID); i++)
    snprintf(text + 2 * i, 3, "%02x", ((const uint8_t *)id)[i]);
}

static int take_first(struct dl_phdr_info *module, size_t size, void *id) {
  *(build_id *)id = build_id_of(module);
  return 1;
}

const char *ks_program_build_id(void) {
  build_id id = {0};
  dl_iterate_phdr(take_first, &id);
  char text[KS_IDENTITY_SIZE];
  ks_module_identity(text, "", id.bytes, id.size);
  return ks_intern(text);
}

// A signal handler may still be searching a list that was replaced. Lists are therefore reused in
// turn and never freed, so that at worst it finds nothing.
typedef struct {
  _Atomic size_t count;
  _Atomic(const ks_module *) at[MOST_MODULES]; // by address
} module_list;

static module_list lists[LISTS];
static _Atomic size_t generation;
static ks_module *all_ever;
static unsigned long long loader_changes;

static ks_module extent_of(const struct dl_phdr_info *loaded) {
  ks_module module = {.start = UINTPTR_MAX, .bias = loaded->dlpi_addr};
  for (const ElfW(Phdr) *segment = loaded->dlpi_phdr;
       segment < loaded->dlpi_phdr + loaded->dlpi_phnum; segment++) {
    uintptr_t start = module.bias + segment->p_vaddr;
    if (segment->p_type == PT_GNU_EH_FRAME) module.unwind_index = start;
    if (segment->p_type != PT_LOAD) continue;
    module.start = KS_MIN(module.start, start);
    module.end = KS_MAX(module.end, start + segment->p_memsz);
  }
  return module;
}

// Under the loader's lock, so it must not leave through ks_out_of_memory.
static const ks_module *module_for(const struct dl_phdr_info *loaded, bool is_program) {
  ks_module module = extent_of(loaded);
  const char *name = is_program ? "/proc/self/exe" : loaded->dlpi_name;
  build_id id = build_id_of(loaded);
  char identity[KS_IDENTITY_SIZE];
  ks_module_identity(identity, name, id.bytes, id.size);
  for (const ks_module *known = all_ever; known; known = known->next)
    if (known->start == module.start && strcmp(known->build_id, identity) == 0) return known;
  char resolved[PATH_MAX];
  if (realpath(name, resolved)) name = resolved;
  ks_module *added = malloc(sizeof *added + sizeof identity + strlen(name) + 1);
  if (!added) return NULL;
  module.build_id = memcpy(added + 1, identity, sizeof identity);
  module.path = memcpy((char *)(added + 1) + sizeof identity, name, strlen(name) + 1);
  module.is_program = is_program;
  module.next = all_ever;
  *added = module;
  return all_ever = added;
}

static int add_if_changed(struct dl_phdr_info *loaded, size_t size, void *argument) {
  size_t *count = argument;
  if (*count == 0 && loaded->dlpi_adds + loaded->dlpi_subs == loader_changes) return 1;
  loader_changes = loaded->dlpi_adds + loaded->dlpi_subs;
  module_list *list = &lists[(KS_GET(generation) + 1) % LISTS];
  const ks_module *module = module_for(loaded, *count == 0);
  if (!module || *count == MOST_MODULES) return 1;
  size_t at = (*count)++;
  for (; at > 0 && KS_GET(list->at[at - 1])->start > module->start; at--)
    KS_PUBLISH(list->at[at], KS_GET(list->at[at - 1]));
  KS_PUBLISH(list->at[at], module);
  return 0;
}

void ks_modules_refresh(void) {
  size_t count = 0, next = KS_GET(generation) + 1;
  dl_iterate_phdr(add_if_changed, &count);
  if (!count) return;
  KS_PUBLISH(lists[next % LISTS].count, count);
  KS_PUBLISH(generation, next);
}

const ks_module *ks_module_at(uintptr_t address) {
  const module_list *list = &lists[KS_ACQUIRE(generation) % LISTS];
  for (size_t low = 0, high = KS_ACQUIRE(list->count); low < high;) {
    size_t middle = low + (high - low) / 2;
    const ks_module *module = KS_ACQUIRE(list->at[middle]);
    if (address < module->start)
      high = middle;
    else if (address >= module->end)
      low = middle + 1;
    else
      return module;
  }
  return NULL;
}
