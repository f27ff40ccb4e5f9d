#include "symbols/elf_file.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

ks_view ks_elf_map(const char *path) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  struct stat status;
  if (file < 0) return (ks_view){0};
  void *bytes = fstat(file, &status) == 0
                    ? mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                    : MAP_FAILED;
  close(file);
  return bytes == MAP_FAILED ? (ks_view){0} : (ks_view){bytes, status.st_size};
}

static ks_view slice(ks_view whole, uint64_t offset, uint64_t size) {
  bool fits = whole.bytes && offset <= whole.size && size <= whole.size - offset;
  return fits ? (ks_view){whole.bytes + offset, size} : (ks_view){0};
}

static bool copy_from(ks_view whole, uint64_t offset, void *into, size_t size) {
  ks_view part = slice(whole, offset, size);
  return part.bytes && memcpy(into, part.bytes, size);
}

static bool read_header(ks_view file, Elf64_Ehdr *header) {
  return copy_from(file, 0, header, sizeof *header) &&
         memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == ELFCLASS64;
}

ks_view ks_elf_section(ks_view file, const char *name) {
  Elf64_Ehdr header;
  Elf64_Shdr names, section;
  if (!read_header(file, &header) ||
      !copy_from(file, header.e_shoff + header.e_shstrndx * sizeof names, &names, sizeof names))
    return (ks_view){0};
  for (size_t i = 0; i < header.e_shnum &&
                     copy_from(file, header.e_shoff + i * sizeof section, &section, sizeof section);
       i++) {
    ks_view own_name = slice(file, names.sh_offset + section.sh_name, strlen(name) + 1);
    if (own_name.bytes && memcmp(own_name.bytes, name, own_name.size) == 0)
      return slice(file, section.sh_offset, section.sh_size);
  }
  return (ks_view){0};
}

bool ks_view_holds(ks_view text, const char *word) {
  return text.bytes && memmem(text.bytes, text.size, word, strlen(word));
}

bool ks_is_elf(ks_view file) { return read_header(file, &(Elf64_Ehdr){0}); }

void ks_elf_unmap(ks_view file) {
  if (file.bytes) munmap((void *)file.bytes, file.size);
}
