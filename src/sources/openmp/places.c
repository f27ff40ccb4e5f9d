// Nothing here may call dladdr or dlopen after the start. A parallel region in the constructor of a
// library runs while its primary thread holds the loader's lock, and a worker would wait for ever.
#include "sources/openmp/places.h"

#include "base/intern.h"
#include "base/map.h"
#include "base/path.h"
#include "sources/openmp/constructs.h"
#include "sources/openmp/runtime.h"
#include "symbols/demangle.h"
#include "symbols/symbols.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>

typedef struct {
  uintptr_t address, offset;
  const char *file;
} module_search;

typedef struct {
  ks_omp_construct construct;
  const void *address;
  const char *label;
} request;

static const char in_runtime[] = "";
static ks_map texts;
static bool shows_lines;

void ks_omp_places_start(bool with_lines) {
  shows_lines = with_lines;
  // Each opens a library when it is first used.
  ks_place_from_elfutils(NULL);
  ks_demangled("_Z1fv");
}

static int search_module(struct dl_phdr_info *module, size_t size, void *argument) {
  module_search *search = argument;
  search->offset = search->address - module->dlpi_addr;
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD || search->offset - segment->p_vaddr >= segment->p_memsz)
      continue;
    search->file = *module->dlpi_name ? module->dlpi_name : program_invocation_name;
    return 1;
  }
  return 0;
}

static const char *describe(const void *address) {
  const char *call = (const char *)address - 1;
  module_search search = {.address = (uintptr_t)call};
  if (!dl_iterate_phdr(search_module, &search)) return ks_format("UNRESOLVED ADDR %p", address);
  if (ks_omp_is_libomp(search.file)) return in_runtime;
  ks_place place = ks_place_from_elfutils(call);
  place.function = place.function
                       ? ks_demangled(place.function)
                       : ks_format("%s+%#zx", ks_path_name(search.file), (size_t)search.offset);
  return ks_place_text(place, shows_lines);
}

static void make_label(void *argument) {
  request *asked = argument;
  size_t *known = ks_map_at(&texts, (ks_key){.first = asked->address});
  if (!*known) *known = (uintptr_t)describe(asked->address);
  const char *text = (const char *)*known;
  if (text != in_runtime)
    asked->label = ks_format("OpenMP %s: %s", ks_omp_constructs[asked->construct].title, text);
}

static void make_bare_label(void *argument) {
  request *asked = argument;
  asked->label = ks_format("OpenMP %s", ks_omp_constructs[asked->construct].title);
}

const char *ks_omp_label(ks_omp_construct construct, const void *address) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  request asked = {construct, address, NULL};
  ks_guarded_in_turn(&lock, address ? make_label : make_bare_label, &asked);
  return asked.label;
}
