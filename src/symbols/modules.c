#include "symbols/modules.h"

#include "base/buffer.h"

#include <link.h>
#include <string.h>

enum { LONGEST_BUILD_ID = 32 };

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

static const char *hexadecimal(const build_id *id) {
  ks_buffer text = {0};
  for (size_t i = 0; i < id->size; i++) ks_printf(&text, "%02x", id->bytes[i]);
  return ks_buffer_intern(&text);
}

static int take_first(struct dl_phdr_info *module, size_t size, void *id) {
  *(build_id *)id = build_id_of(module);
  return 1;
}

const char *ks_program_build_id(void) {
  build_id id = {0};
  dl_iterate_phdr(take_first, &id);
  return hexadecimal(&id);
}
