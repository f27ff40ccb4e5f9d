#include "cli/remarks.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/units.h"
#include "sources/placement/node.h"
#include "symbols/build_marks.h"
#include "symbols/elf_file.h"

static void add(ks_remarks *all, bool is_fine, const char *subject, const char *text) {
  KS_APPEND(*all, (ks_remark){is_fine, subject, text});
}

// OMP_PLACES alone turns binding on.
static bool binds_threads(void) {
  const char *policy = getenv("OMP_PROC_BIND");
  if (policy) return !ks_same_name(policy, "false");
  return getenv("OMP_PLACES") || getenv("GOMP_CPU_AFFINITY") || getenv("KMP_AFFINITY");
}

// Kokkos's own variable overrules OpenMP's. Without either, there is a thread for each CPU.
static long remark_on_threads(ks_remarks *all, int cpus) {
  const char *name = getenv("KOKKOS_NUM_THREADS") ? "KOKKOS_NUM_THREADS" : "OMP_NUM_THREADS",
             *value = getenv(name);
  long threads = value ? strtol(value, NULL, 10) : cpus;
  if (threads > cpus)
    add(all, false, "threads",
        ks_format("%s=%ld is more than the %d CPU%s here", name, threads, cpus, ks_plural(cpus)));
  else if (threads > 1 && !binds_threads())
    add(all, false, "threads",
        "OpenMP's are not bound; set OMP_PROC_BIND=spread OMP_PLACES=cores, and bind ranks too");
  return KS_MIN(threads, cpus);
}

ks_remarks ks_remarks_on_placement(void) {
  ks_remarks all = {0};
  cpu_set_t own;
  if (sched_getaffinity(0, sizeof own, &own) != 0) return all;
  ks_node_cpus node = ks_node_cpus_read("");
  add(&all, true, "CPUs",
      ks_format("%s, of %d on %d core%s", ks_cpus_text(&own), node.cpus, node.cores,
                ks_plural(node.cores)));
  long threads = remark_on_threads(&all, CPU_COUNT(&own));
  double quota = ks_cpu_quota_read("").cpus;
  if (quota > 0)
    add(&all, quota >= (double)threads, "quota",
        ks_format("the cgroup allows %.3g CPU%s%s", quota, ks_plural(quota),
                  quota < (double)threads ? ks_format(", which throttles %ld busy thread%s",
                                                      threads, ks_plural((double)threads))
                                          : ""));
  for (ks_gpu_maker maker = 0; maker < KS_GPU_MAKER_COUNT; maker++) {
    cpu_set_t gpus = ks_reachable_gpus("", maker);
    if (CPU_COUNT(&gpus)) add(&all, true, "GPUs", ks_format("%d within reach", CPU_COUNT(&gpus)));
  }
  return all;
}

typedef struct {
  ks_remarks remarks;
  bool is_debug, checks_bounds, has_symbols;
} build;

static void look_into(build *all, const char *path) {
  ks_build_marks marks = ks_build_marks_of(path);
  size_t count = marks.unoptimized.count;
  const char *file = count ? marks.unoptimized.at[0].file : "";
  if (count)
    add(&all->remarks, false, "build",
        ks_format("%zu kernel%s in %s %s compiled without optimization%s; use -O2 or -O3", count,
                  ks_plural((double)count), ks_path_name(path), count == 1 ? "was" : "were",
                  *file ? ks_format(", as in %s", ks_path_name(file)) : ""));
  free(marks.unoptimized.at);
  all->has_symbols |= marks.has_symbols;
  all->is_debug |= marks.has_debug_kokkos;
  all->checks_bounds |= ks_checks_bounds(path);
}

static bool uses_kokkos(const char *library) {
  ks_view file = ks_elf_map(library);
  bool uses = ks_view_holds(ks_elf_section(file, ".dynstr"), "Kokkos");
  ks_elf_unmap(file);
  return uses;
}

ks_remarks ks_remarks_on_build(const ks_program *program) {
  build all = {0};
  look_into(&all, program->path);
  bool has_symbols = all.has_symbols;
  KS_EACH (library, program->libraries)
    if (uses_kokkos(*library)) look_into(&all, *library);
  if (all.checks_bounds)
    add(&all.remarks, false, "build",
        "Views check bounds; for timing, use -DKokkos_ENABLE_DEBUG_BOUNDS_CHECK=OFF");
  if (all.is_debug)
    add(&all.remarks, false, "build",
        "Kokkos is a debug build; for timing, use -DKokkos_ENABLE_DEBUG=OFF");
  if (!all.remarks.count)
    add(&all.remarks, has_symbols, "build",
        has_symbols ? "no sign of unoptimized kernels or of Kokkos's debug checks"
                    : "the program is stripped, so its optimization is unknown");
  return all.remarks;
}
