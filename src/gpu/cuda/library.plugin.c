// Finds the CUPTI that matches the program. Majors are told apart by their sonames, since
// CUPTI 12.0 gives the same version as 11.8.
#include "gpu/cuda/cuda_plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>

enum { OLDEST_MAJOR = 11, NEWEST_MAJOR = 13 };

ks_cuda_state ks_cuda;

typedef struct {
  int major;             // zero if the runtime is linked statically, or not at all
  char folder[PATH_MAX]; // of its library
} runtime;

static runtime runtime_of_program(void) {
  static const char *const sonames[] = {"libcudart.so.11.0", "libcudart.so.12", "libcudart.so.13"};
  runtime found = {0};
  int (*get_version)(int *) = dlsym(RTLD_DEFAULT, "cudaRuntimeGetVersion");
  for (size_t i = 0; !get_version && i < KS_COUNT(sonames); i++) { // as Python loads it
    void *library = dlopen(sonames[i], RTLD_LAZY | RTLD_NOLOAD);
    if (library) get_version = dlsym(library, "cudaRuntimeGetVersion");
  }
  int version = 0;
  Dl_info place;
  if (!get_version || get_version(&version) != 0) return found;
  found.major = version / 1000;
  const char *slash = dladdr(get_version, &place) ? strrchr(place.dli_fname, '/') : NULL;
  if (slash)
    snprintf(found.folder, sizeof found.folder, "%.*s", (int)(slash - place.dli_fname),
             place.dli_fname);
  return found;
}

// The layouts of a toolkit, of NVIDIA's HPC SDK and of Python's packages.
static void *open_near(const char *folder, const char *soname) {
  static const char *const ways[] = {".",
                                     "lib64",
                                     "lib",
                                     "extras/CUPTI/lib64",
                                     "../extras/CUPTI/lib64",
                                     "../../../extras/CUPTI/lib64",
                                     "../../cuda_cupti/lib"};
  void *library = NULL;
  for (size_t i = 0; folder && *folder && !library && i < KS_COUNT(ways); i++) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/%s", folder, ways[i], soname);
    library = dlopen(path, RTLD_NOW);
  }
  return library;
}

static const char *soname_of(int major) {
  static const char *const sonames[] = {"libcupti.so.11.8", "libcupti.so.12", "libcupti.so.13"};
  return sonames[major - OLDEST_MAJOR];
}

static void *open_cupti(int major, const char *runtime_folder) {
  char usual[32];
  snprintf(usual, sizeof usual, "/usr/local/cuda-%d", major);
  const char *soname = soname_of(major);
  const char *const folders[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), KS_CUPTI_FOLDER, usual,
                                 "/usr/local/cuda"};
  void *library = open_near(runtime_folder, soname);
  if (!library) library = dlopen(soname, RTLD_NOW);
  for (size_t i = 0; !library && i < KS_COUNT(folders); i++)
    library = open_near(folders[i], soname);
  return library;
}

// Two copies of CUPTI in one process do not work, so one that is loaded comes first. Without a
// runtime to match, the driver decides: it serves its own major and the older ones.
static bool find_cupti(const runtime *used, int driver_major, ks_error *error) {
  for (int major = NEWEST_MAJOR; !ks_cuda.cupti && major >= OLDEST_MAJOR; major--)
    ks_cuda.cupti = dlopen(soname_of(major), RTLD_NOW | RTLD_NOLOAD);
  int newest = used->major ? used->major : KS_MAX(KS_MIN(driver_major, NEWEST_MAJOR), OLDEST_MAJOR);
  for (int major = newest; !ks_cuda.cupti && major >= KS_MAX(used->major, OLDEST_MAJOR); major--)
    ks_cuda.cupti = open_cupti(major, used->folder);
  return ks_cuda.cupti ||
         KS_CUDA_FAIL(error, "%s was not found; set CUDA_HOME to its toolkit", soname_of(newest));
}

#define FIND(function)                                                                             \
  if (!(ks_cuda.function = dlsym(library, #function))) missing = #function;

// These two return the name of a function that the library lacks, or NULL.
static const char *bind_driver(void *library) {
  const char *missing = NULL;
  KS_DRIVER_FUNCTIONS(FIND)
  ks_cuda.kernel_attribute = dlsym(library, "cuKernelGetAttribute");
  ks_cuda.record_after_context = dlsym(library, "cuCtxRecordEvent");
  return missing;
}

static const char *bind_cupti(void *library) {
  const char *missing = NULL;
  KS_CUPTI_FUNCTIONS(FIND)
  return missing;
}

static bool open_both(ks_error *error) {
  runtime used = runtime_of_program();
  if (used.major && (used.major < OLDEST_MAJOR || used.major > NEWEST_MAJOR))
    return KS_CUDA_FAIL(error, "kscope serves CUDA 11.8 to %d and this program uses CUDA %d",
                        NEWEST_MAJOR, used.major);
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
  int version = 0;
  if (!driver || bind_driver(driver) || ks_cuda.cuDriverGetVersion(&version) != CUDA_SUCCESS)
    return KS_CUDA_FAIL(error, "it found no usable CUDA driver");
  if (!find_cupti(&used, version / 1000, error)) return false;
  const char *missing = bind_cupti(ks_cuda.cupti);
  return !missing || KS_CUDA_FAIL(error, "it lacks %s", missing);
}

bool ks_cuda_open(ks_error *error) {
  bool is_open = open_both(error);
  dlerror(); // not the program's
  return is_open;
}

bool ks_cupti_succeeded(CUptiResult result, ks_error *error) {
  if (result == CUPTI_SUCCESS) return true;
  const char *text = "an unknown error";
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    text = "another profiler, such as Nsight, holds it";
  else if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
    text = "the driver keeps counters for root; an administrator can load the module nvidia with "
           "NVreg_RestrictProfilingToAdminUsers=0";
  else
    ks_cuda.cuptiGetResultString(result, &text);
  return KS_CUDA_FAIL(error, "%s", text);
}
