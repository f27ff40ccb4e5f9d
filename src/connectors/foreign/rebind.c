// Kokkos loads kscope globally, so when another tool calls its own kokkosp_* the loader has bound
// the call to kscope's. RTLD_DEEPBIND would prevent that, but it breaks C++ streams, sanitizers and
// replacements of malloc. So just those few entries of the tool's tables are put right.
#include "connectors/foreign/foreign.h"

#include "base/bindings.h"
#include "base/text.h"

#include <dlfcn.h>

static uintptr_t to_own_hook(const struct link_map *object, const ElfW(Sym) * symbol,
                             const char *name, uintptr_t bound) {
  bool is_own = symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
                ks_starts_with(name, "kokkosp_");
  return is_own ? object->l_addr + symbol->st_value : bound;
}

void ks_rebind_own_hooks(const void *function) {
  Dl_info found;
  struct link_map *object;
  if (dladdr1(function, &found, (void **)&object, RTLD_DL_LINKMAP)) ks_rebind(object, to_own_hook);
}
