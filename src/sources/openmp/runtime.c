#include "sources/openmp/runtime.h"

#include "base/intern.h"
#include "base/library.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/text.h"
#include "job/environment.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <sched.h>
#include <string.h>

#define NO_OMPT "openmp is off: GCC's libgomp has no OMPT interface"
#define LAUNCHER_HAS_TOLD "_KSCOPE_TOLD_OF_LIBGOMP"

static bool is_named(const char *path, const char *prefix) {
  return ks_starts_with(ks_path_name(path), prefix);
}

bool ks_omp_is_libomp(const char *path) {
  return is_named(path, "libomp.") || is_named(path, "libomp-") || is_named(path, "libiomp5");
}

// The path of the first that the dynamic loader finds with OMPT built in, or NULL.
static const char *installed_libomp(void) {
  static const char *const names[] = {"libomp.so.5", "libomp.so", "libiomp5.so"};
  for (size_t i = 0; i < KS_COUNT(names); i++) {
    void *library = dlopen(names[i], RTLD_LAZY | RTLD_LOCAL);
    struct link_map *loaded;
    if (library && dlsym(library, "ompt_start_tool") &&
        dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0 && !strpbrk(loaded->l_name, ": "))
      return ks_path_absolute(loaded->l_name);
  }
  return NULL;
}

bool ks_omp_runtime_check(const ks_options *options, ks_error *error) {
  const char *setting = getenv("OMP_TOOL");
  if (setting && ks_same_name(setting, "disabled"))
    return KS_FAIL(error, "openmp cannot run with OMP_TOOL=disabled");
  return options->openmp_runtime != KS_OPENMP_LIBOMP || installed_libomp() ||
         KS_FAIL(error, "--openmp-runtime libomp: there is no libomp with OMPT; install LLVM's, or "
                        "add its folder to LD_LIBRARY_PATH");
}

static void preload(const char *path) {
  const char *others = getenv("LD_PRELOAD");
  setenv("LD_PRELOAD", others && *others ? ks_format("%s:%s", others, path) : path, true);
}

static void tell_of_libgomp(void) {
  setenv(LAUNCHER_HAS_TOLD, "1", true);
  if (ks_job_place_from_environment().rank != 0) return;
  ks_say(NO_OMPT "; %s", installed_libomp()
                             ? "add --openmp-runtime libomp to run the program on LLVM's libomp"
                             : "LLVM's libomp has one, but is not installed");
}

void ks_omp_runtime_prepare(const ks_options *options, const ks_strings *libraries) {
  const char *preloaded = getenv("LD_PRELOAD"), *address_sanitizer = NULL;
  bool has_libgomp = false, has_libomp = false;
  KS_EACH (library, *libraries) {
    has_libomp |= !has_libgomp && ks_omp_is_libomp(*library); // the first gets the calls
    has_libgomp |= is_named(*library, "libgomp");
    if (is_named(*library, "libasan.")) address_sanitizer = *library;
  }
  ks_strings preloads = ks_split(preloaded ? preloaded : "", ": ");
  KS_EACH (library, preloads) has_libomp |= ks_omp_is_libomp(*library);
  free(preloads.at);
  if (has_libomp) return;
  const char *libomp = options->openmp_runtime == KS_OPENMP_LIBOMP ? installed_libomp() : NULL;
  if (libomp && address_sanitizer) preload(address_sanitizer); // it refuses to come second
  if (libomp)
    preload(libomp);
  else if (has_libgomp)
    tell_of_libgomp();
}

static void *loaded_libgomp(void) { return dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD); }

void ks_omp_explain_silence(void) {
  bool runs_on_libgomp = loaded_libgomp() && !ks_program_symbol("__kmpc_fork_call");
  dlerror();
  if (runs_on_libgomp && !getenv(LAUNCHER_HAS_TOLD) && ks_job_place_from_environment().rank == 0)
    ks_say(NO_OMPT "; with LLVM's libomp installed, use kscope run --openmp-runtime libomp");
}

static bool get_libgomp_places(void *libgomp, cpu_set_t *first, cpu_set_t *all) {
  int (*count_places)(void) = dlsym(libgomp, "omp_get_num_places");
  int (*count_cpus)(int) = dlsym(libgomp, "omp_get_place_num_procs");
  void (*list_cpus)(int, int *) = dlsym(libgomp, "omp_get_place_proc_ids");
  if (!count_places || !count_cpus || !list_cpus) return false;
  CPU_ZERO(all);
  for (int place = 0; place < count_places(); place++) {
    int cpus[CPU_SETSIZE], count = count_cpus(place);
    if (count > CPU_SETSIZE) return false;
    list_cpus(place, cpus);
    for (int i = 0; i < count; i++) CPU_SET(cpus[i], all);
    if (place == 0) *first = *all;
  }
  return count_places() > 0;
}

// With OMP_PROC_BIND or OMP_PLACES, libgomp binds the process to its first place as it is loaded,
// even if it is never called. libomp would take that place for the whole machine.
void ks_omp_undo_libgomp_binding(void) {
  int program_errno = errno;
  void *libgomp = loaded_libgomp();
  cpu_set_t first, all, current;
  if (libgomp && get_libgomp_places(libgomp, &first, &all) &&
      sched_getaffinity(0, sizeof current, &current) == 0 && CPU_EQUAL(&current, &first))
    sched_setaffinity(0, sizeof all, &all);
  dlerror();
  errno = program_errno;
}
