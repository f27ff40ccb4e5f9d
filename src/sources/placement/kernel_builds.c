#include "sources/placement/kernel_builds.h"

#include "base/intern.h"
#include "record/cells.h"
#include "symbols/build_marks.h"

#include <execinfo.h>
#include <link.h>

// The frames are kscope's own, a few of Kokkos's, and then the launch.
enum { MOST_KERNELS = 2048, FRAMES = 16 };

typedef struct {
  uintptr_t start, end, bias;
  const char *path;
  ks_build_marks marks;
} module;

static KS_ARRAY(module) modules;

bool ks_kernel_build_is_wanted(void) {
  static _Atomic int kernels;
  return KS_GET(kernels) < MOST_KERNELS && kernels++ < MOST_KERNELS;
}

// `start` holds the address to look for.
static int find_segment(struct dl_phdr_info *loaded, size_t size, void *wanted) {
  module *found = wanted;
  for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &loaded->dlpi_phdr[i];
    uintptr_t start = loaded->dlpi_addr + segment->p_vaddr;
    if (segment->p_type != PT_LOAD || found->start - start >= segment->p_memsz) continue;
    *found =
        (module){start, start + segment->p_memsz, loaded->dlpi_addr, .path = loaded->dlpi_name};
    return 1;
  }
  return 0;
}

static module *module_at(uintptr_t address) {
  KS_EACH (known, modules)
    if (known->start <= address && address < known->end) return known;
  module found = {.start = address};
  if (!dl_iterate_phdr(find_segment, &found)) return NULL;
  found.path = ks_intern(*found.path ? found.path : "/proc/self/exe");
  found.marks = ks_build_marks_of(found.path);
  if (found.marks.has_debug_kokkos) ks_recorder_set_origin("kokkos_debug", "yes");
  KS_APPEND(modules, found);
  return &modules.at[modules.count - 1];
}

void ks_kernel_build_record(const ks_timer *kernel) {
  void *frames[FRAMES];
  for (int i = 0, count = backtrace(frames, FRAMES); i < count; i++) {
    uintptr_t call = (uintptr_t)frames[i] - 1;
    const module *owner = module_at(call);
    if (!owner) continue;
    KS_EACH (launch, owner->marks.unoptimized) {
      if (call - owner->bias - launch->address >= launch->size) continue;
      ks_unoptimized_cell *cell =
          KS_CELL(unoptimized, .node = kernel, .file = ks_recorder_text(launch->file));
      if (cell) KS_SET(cell->seen, 1);
      return;
    }
  }
}
