// Changing what the dynamic loader has bound a loaded object's symbols to. It needs nothing else of
// kscope's, so a preloaded library can link it too.
#pragma once

#include "base/compiler.h"

#include <link.h>

// Gives the address that a reference is to have. `bound` is what it has now.
typedef uintptr_t ks_binder(const struct link_map *object, const ElfW(Sym) * symbol,
                            const char *name, uintptr_t bound);

void ks_rebind(const struct link_map *object, ks_binder *binder);
