#include "gpu/sycl/imports.h"

#include "base/bindings.h"
#include "gpu/sycl/calls.h"

#include <ctype.h>
#include <dlfcn.h>
#include <string.h>

// All parameters are integers or pointers, so any call can be passed on as 16 words.
#define WORDS(X)                                                                                   \
  X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14),   \
      X(15)
#define PARAMETER(i) uintptr_t word_##i
#define ARGUMENT(i) word_##i
#define STORED(i) words[i]
#define ADDRESS(i) &words[i]

typedef int any_call(WORDS(PARAMETER));

typedef struct {
  const char *name;
  uint32_t id;
  any_call *real;
} import;

enum { MOST_IMPORTS = 80 };

static import imports[MOST_IMPORTS];
static size_t import_count;
static ks_library library;
static ks_xpti_subscriber *notify;

static KS_NOINLINE int pass_on(const import *called, uintptr_t words[KS_UR_MOST_PARAMETERS]) {
  void *addresses[] = {WORDS(ADDRESS)};
  ks_xpti_call call = {called->id, called->name, addresses, NULL};
  notify(KS_XPTI_FUNCTION_WITH_ARGS_BEGIN, NULL, NULL, 0, &call);
  int result = called->real(WORDS(STORED));
  call.ret_data = &result;
  notify(KS_XPTI_FUNCTION_WITH_ARGS_END, NULL, NULL, 0, &call);
  return result;
}

#define TEN(X, t) X(t, 0) X(t, 1) X(t, 2) X(t, 3) X(t, 4) X(t, 5) X(t, 6) X(t, 7) X(t, 8) X(t, 9)
#define EACH_IMPORT(X)                                                                             \
  TEN(X, 0) TEN(X, 1) TEN(X, 2) TEN(X, 3) TEN(X, 4) TEN(X, 5) TEN(X, 6) TEN(X, 7)
#define DEFINE_WRAPPER(tens, ones)                                                                 \
  static int wrapper_##tens##ones(WORDS(PARAMETER)) {                                              \
    return pass_on(&imports[10 * (tens) + (ones)], (uintptr_t[]){WORDS(ARGUMENT)});                \
  }
#define NAME_WRAPPER(tens, ones) wrapper_##tens##ones,
EACH_IMPORT(DEFINE_WRAPPER)
static any_call *const wrappers[MOST_IMPORTS] = {EACH_IMPORT(NAME_WRAPPER)};

// As UR_FUNCTION_QUEUE_CREATE names urQueueCreate.
static bool names(const char *constant, const char *function) {
  const char *at = constant + strlen("UR_FUNCTION");
  for (function += strlen("ur"); *at; at++)
    if (*at != '_' && *at != toupper((unsigned char)*function++)) return false;
  return !*function;
}

// The ids differ between releases, but the library prints their names.
static bool find_id(const char *function, uint32_t *id) {
  static char constants[KS_UR_MOST_FUNCTIONS][80];
  for (*id = 0; *id < KS_UR_MOST_FUNCTIONS; ++*id) {
    char *constant = constants[*id];
    size_t length;
    if (!*constant) ks_ur.urPrintFunction(*id, constant, sizeof *constants - 1, &length);
    if (strstr(constant, "UR_FUNCTION_") == constant && names(constant, function)) return true;
  }
  return false;
}

static uintptr_t bind(const struct link_map *object, const ElfW(Sym) * symbol, const char *name,
                      uintptr_t bound) {
  if (symbol->st_shndx != SHN_UNDEF || !ks_ur_matters(name) || import_count == MOST_IMPORTS)
    return bound;
import added = {name, 0, ks_library_symbol(library, name) };
  if (!added.real || !find_id(name, &added.id)) return bound;
  imports[import_count] = added;
  return (uintptr_t)wrappers[import_count++];
}

bool ks_ur_rebind_imports(ks_library loader, ks_xpti_subscriber *subscriber) {
  struct link_map *object;
  if (dlinfo(loader.handle, RTLD_DI_LINKMAP, &object) != 0) return false;
  library = loader;
  notify = subscriber;
  while (object->l_prev) object = object->l_prev;
  for (; object; object = object->l_next)
    if (strstr(object->l_name, "/libsycl")) ks_rebind(object, bind);
  return import_count > 0;
}
