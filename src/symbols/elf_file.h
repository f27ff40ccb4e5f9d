// Looking into the sections of a program or library, which may be damaged or no ELF file at all.
#pragma once

#include "base/compiler.h"

// With no bytes if there is no such file or section.
typedef struct {
  const char *bytes;
  size_t size;
} ks_view;

ks_view ks_elf_map(const char *path);
void ks_elf_unmap(ks_view file);
bool ks_is_elf(ks_view file);
ks_view ks_elf_section(ks_view file, const char *name);
bool ks_view_holds(ks_view text, const char *word);
