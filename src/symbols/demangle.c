#include "symbols/demangle.h"

#include "base/intern.h"
#include "base/library.h"
#include "base/text.h"

#include <ctype.h>
#include <dlfcn.h>
#include <string.h>

typedef char *demangler(const char *name, char *buffer, size_t *length, int *status);

extern demangler __cxa_demangle __attribute__((weak, visibility("default")));

// A Kokkos program has a C++ runtime already; the command opens one if the machine has it.
static demangler *find_demangler(void) {
  static const char *const runtimes[] = {"libstdc++.so.6", "libc++abi.so.1"};
  static _Atomic(demangler *) known;
  static _Atomic bool searched;
  if (KS_ACQUIRE(searched)) return KS_GET(known);
  demangler *found =
      __cxa_demangle ? __cxa_demangle : (demangler *)ks_program_symbol("__cxa_demangle");
  for (size_t i = 0; !found && i < KS_COUNT(runtimes); i++) {
    void *runtime = dlopen(runtimes[i], RTLD_LAZY | RTLD_LOCAL);
    if (runtime) found = dlsym(runtime, "__cxa_demangle");
  }
  dlerror();
  KS_SET(known, found);
  KS_PUBLISH(searched, true);
  return found;
}

// A class name is its length and its letters, which "1D", "3DFT" and "5point" are by accident.
static bool looks_like_class_name(const char *text) {
  char *name;
  long length = strtol(text, &name, 10);
  bool has_arguments = length > 0 && strlen(name) > (size_t)length;
  return has_arguments || length >= 10 ||
         (length >= 3 && isupper((unsigned char)*name) && strpbrk(name, "aeiouy"));
}

static bool looks_mangled(const char *text) {
  if (*text == '*') text++; // GCC's mark on types with internal linkage
  if (isdigit((unsigned char)*text)) return looks_like_class_name(text);
  if (ks_starts_with(text, "_Z")) return true;
  bool opens_scope = *text == 'N' || *text == 'Z' || ks_starts_with(text, "St");
  return opens_scope && strlen(text) >= 6 && strpbrk(text, "123456789");
}

static const char *demangled_part(const char *part) {
  demangler *demangle = looks_mangled(part) ? find_demangler() : NULL;
  char *spelled = demangle ? demangle(part + (*part == '*'), NULL, NULL, NULL) : NULL;
  if (spelled) part = ks_intern(spelled);
  free(spelled);
  return part;
}

const char *ks_demangled(const char *label) {
  const char *slash = strchr(label, '/');
  if (!slash) return ks_intern(demangled_part(label));
  return ks_format("%s/%s", demangled_part(ks_intern_bytes(label, slash - label)),
                   demangled_part(slash + 1));
}
