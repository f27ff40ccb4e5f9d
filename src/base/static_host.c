#include "base/static_host.h"

#include <link.h>
#include <sys/auxv.h>

// The linker's name for the start of the file that this code is in.
extern const ElfW(Ehdr) own_file __asm__("__ehdr_start") __attribute__((visibility("hidden")));

bool ks_was_opened_by_static_program(void) {
  const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
  if ((uintptr_t)segments == (uintptr_t)&own_file + own_file.e_phoff) return false;
  for (size_t i = 0; segments && i < getauxval(AT_PHNUM); i++)
    if (segments[i].p_type == PT_INTERP) return false;
  return true;
}
