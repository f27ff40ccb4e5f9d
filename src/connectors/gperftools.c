// gperftools: a CPU profile for pprof, with the samples that fall while a kernel is open.
#include "base/file.h"
#include "base/library.h"
#include "base/path.h"
#include "connectors/connector.h"
#include "record/recorder.h"
#include "toolkit/fresh_name.h"
#include "toolkit/tool.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

// As ProfilerOptions in gperftools/profiler.h.
typedef struct {
  int (*filter)(void *argument);
  void *argument;
} profiler_options;

static int (*profiler_start)(const char *path, const profiler_options *options);
static void (*profiler_stop)(void);
static _Atomic int open_kernels;
static const char *path;
static struct stat file;
static int file_descriptor = -1;
static bool is_quiet;

// Runs in the signal handler of whichever thread was sampled.
static int is_in_kernel(void *unused) { return KS_GET(open_kernels) > 0; }

static void begin(void *context, const ks_event *event, uint64_t *note) {
  if (ks_is_kernel(event->timer->kind)) open_kernels++;
}

static void end(void *context, const ks_event *event, uint64_t *note) {
  if (ks_is_kernel(event->timer->kind)) open_kernels--;
}

static bool is_the_file(int descriptor) {
  struct stat status;
  return fstat(descriptor, &status) == 0 && status.st_dev == file.st_dev &&
         status.st_ino == file.st_ino;
}

// At its exit a forked child would write its copy of the samples and an end mark, where pprof
// would then stop reading.
static void disown_file(void) {
  int nowhere = is_the_file(file_descriptor) ? open("/dev/null", O_WRONLY | O_CLOEXEC) : -1;
  if (nowhere < 0) return;
  dup3(nowhere, file_descriptor, O_CLOEXEC);
  close(nowhere);
}

static void keep_file_from_children(void) {
  if (stat(path, &file) != 0) return;
  ks_strings entries = ks_folder_list("/proc/self/fd", "", "");
  KS_EACH (entry, entries) {
    int descriptor = (int)strtol(ks_path_name(*entry), NULL, 10);
    if (is_the_file(descriptor)) file_descriptor = descriptor;
  }
  free(entries.at);
  pthread_atfork(NULL, NULL, disown_file);
}

static bool open_profiler(ks_error *error) {
  const char *files[] = {"libprofiler.so.0", "libprofiler.so", NULL};
  const char *setting = getenv("CPUPROFILE");
  ks_library library;
  if (setting && *setting)
    return KS_FAIL(error, "unset CPUPROFILE, with which gperftools samples the whole program");
  if (!ks_library_open(&library, "ProfilerStartWithOptions", files, error))
    return KS_FAIL(error, "%s; install gperftools, or put its folder in LD_LIBRARY_PATH",
                   error->text);
  profiler_start = ks_library_symbol(library, "ProfilerStartWithOptions");
  profiler_stop = ks_library_symbol(library, "ProfilerStop");
  return profiler_stop || KS_FAIL(error, "this gperftools has no ProfilerStop");
}

static bool start(const ks_options *options, ks_error *error) {
  const ks_arena_header *header = ks_recorded();
  is_quiet = options->quiet;
  path = ks_fresh_name(header->program, options->run_id,
                       KS_GET(header->world_size) > 1 ? KS_GET(header->rank) : -1, "prof");
  ks_listener listener = {.begin = begin, .end = end};
  if (!ks_file_check_writable(path, error) || !open_profiler(error) ||
      !ks_connector_listen(listener, KS_FENCED_BY_DEFAULT, error))
    return false;
  if (!profiler_start(path, &(profiler_options){.filter = is_in_kernel}))
    return KS_FAIL(error, "its profiler did not start; the program may be using it already");
  keep_file_from_children();
  return true;
}

// gperftools writes to its descriptor's number, which the program may have closed or given to a
// file of its own. So the number is borrowed for that moment.
static void stop_with_file_regained(void) {
  int flags = fcntl(file_descriptor, F_GETFD);
  int programs = fcntl(file_descriptor, F_DUPFD_CLOEXEC, 0);
  int own = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (own < 0) own = open("/dev/null", O_WRONLY | O_CLOEXEC);
  if (own != file_descriptor) {
    dup3(own, file_descriptor, O_CLOEXEC);
    close(own);
  }
  profiler_stop();
  if (programs < 0) return;
  dup3(programs, file_descriptor, flags & FD_CLOEXEC ? O_CLOEXEC : 0);
  close(programs);
}

static void stop(void) {
  if (file_descriptor < 0 || is_the_file(file_descriptor))
    profiler_stop();
  else
    stop_with_file_regained();
  if (!is_quiet && ks_is_first_rank())
    ks_say("saved the kernels' CPU samples as %s; pprof reads them", ks_path_shown(path));
}

const ks_tool ks_tool_gperftools = {
    .name = "gperftools",
    .summary = "Has gperftools sample all threads while a kernel runs, into a file for pprof.",
    .needs_no_tree = true,
    .start = start,
    .stop = stop,
};
