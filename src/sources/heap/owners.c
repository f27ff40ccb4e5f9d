#include "sources/heap/owners.h"

#include "base/path.h"
#include "base/text.h"

#include <dlfcn.h>

typedef enum {
  UNSEEN,
  PROGRAM,
  KSCOPE,
  PASSES_ON,       // leaves it to the frames further in
  GIVES,           // what it allocates is its caller's to free
  KEEPS,           // what it allocates is its own, but it may call the program back
  KEEPS_EVERYTHING // that is allocated beneath it
} role;

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool starts_with_any(const char *text, const char *const *prefixes) {
  while (*prefixes && !ks_starts_with(text, *prefixes)) prefixes++;
  return *prefixes;
}

static bool contains_any(const char *text, const char *const *words) {
  while (*words && !strstr(text, *words)) words++;
  return *words;
}

static role role_in_c_library(const char *function) {
  return contains_any(function, LIST("strdup", "strndup", "wcsdup", "asprintf", "getline",
                                     "getdelim", "realpath", "canonicalize_file_name", "getcwd",
                                     "get_current_dir_name", "scandir", "backtrace_symbols"))
             ? GIVES
             : KEEPS;
}

static role role_in_cxx_library(const char *function) {
  return contains_any(function, LIST("locale", "ios_base", "__cxa_")) ? KEEPS : PASSES_ON;
}

static role look_up_role(const void *return_address) {
  Dl_info found;
  if (!dladdr((const char *)return_address - 1, &found)) return PASSES_ON; // since unloaded
  const char *file = ks_path_name(found.dli_fname);
  const char *function = found.dli_sname ? found.dli_sname : "";
  if (starts_with_any(file, LIST("libkscope.so", "libkscope_"))) return KSCOPE;
  if (starts_with_any(file, LIST("libc.so", "libc-2"))) return role_in_c_library(function);
  if (starts_with_any(file, LIST("libstdc++.", "libc++.", "libc++abi.")))
    return role_in_cxx_library(function);
  if (starts_with_any(file, LIST("libpthread", "libdl.", "libdl-", "libgcc_s.", "libgomp.",
                                 "libomp.", "libiomp", "libnvomp.", "libgfortran.")))
    return KEEPS;
  if (starts_with_any(file, LIST("ld-", "ld64.", "libmpi.", "libmpi_", "libmpich", "libopen-",
                                 "libpmi", "mca_", "libucp.", "libucs.", "libuct.", "libfabric.",
                                 "libhwloc.", "libevent_core", "libcuda.", "libcudart.",
                                 "libcupti.", "libnvidia-", "libamdhip", "libhsa-")))
    return KEEPS_EVERYTHING;
  return PROGRAM;
}

static role role_of(ks_map *known, const void *return_address) {
  size_t *answer = ks_map_at(known, (ks_key){.first = return_address});
  if (*answer == UNSEEN) *answer = look_up_role(return_address);
  return (role)*answer;
}

// The function that the program called decides: strdup gives its block away, and printf does not.
bool ks_heap_is_runtimes_own(ks_map *known, const ks_heap_origin *origin) {
  role called = GIVES;
  bool has_met_program = false;
  for (size_t i = 0; i < origin->depth; i++) {
    role frame = role_of(known, origin->return_addresses[i]);
    if (frame == KEEPS_EVERYTHING) return true;
    has_met_program |= frame == PROGRAM;
    if (!has_met_program && (frame == GIVES || frame == KEEPS)) called = frame;
  }
  return origin->depth > 0 && (!has_met_program || called == KEEPS);
}

bool ks_heap_is_programs_frame(ks_map *known, const void *return_address) {
  return role_of(known, return_address) == PROGRAM;
}

bool ks_heap_is_kscopes_frame(ks_map *known, const void *return_address) {
  return role_of(known, return_address) == KSCOPE;
}
