// Each vendor's workload runs under kscope run, as a user's program would, so that the early start
// is checked too and a crash is only a result.
#include "cli/gpu_check/check.h"

#include "base/file.h"
#include "base/installation.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/text.h"
#include "cli/gpu_check/workload.h"
#include "cli/program.h"
#include "profile/load.h"
#include "toolkit/command.h"

#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORKLOAD_VARIABLE "_KSCOPE_GPU_WORKLOAD"
// A fence's own time counts in fence timing.
#define TOLERANCE 0.03
#define FENCE_SECONDS 100e-6

static const ks_check_vendor *const vendors[] = {&ks_check_cuda, &ks_check_hip, &ks_check_sycl};

typedef struct {
  ks_buffer text;
  const char *subject;
  bool has_problem, has_gpu;
} results;

static void tell(results *found, const char *verdict, const char *detail) {
  ks_printf(&found->text, "%-8s %-12s %s\n", verdict, found->subject, ks_printable(detail));
}

static void judge(results *found, bool is_fine, const char *detail) {
  tell(found, is_fine ? "ok" : "PROBLEM", detail);
  found->has_problem |= !is_fine;
}

typedef struct {
  double device, fenced;
} timing;

static int by_ratio(const void *a, const void *b) {
  const timing *one = a, *other = b;
  double gap = one->device * other->fenced - other->device * one->fenced;
  return (gap > 0) - (gap < 0);
}

static void judge_times(results *found, const ks_profile *profile) {
  timing kernels[KS_CHECK_LAUNCHES] = {{0}};
  size_t count = 0;
  double unfenced_calls = 0, unfenced_time = 0, copy_time = 0;
  KS_EACH (node, profile->nodes) {
    if (ks_starts_with(node->name, KS_CHECK_FENCED) && count < KS_CHECK_LAUNCHES)
      kernels[count++] = (timing){node->is.device_time, node->is.time};
    if (node->kind == KS_COPY) copy_time = node->is.device_time;
    if (strcmp(node->name, KS_CHECK_UNFENCED) != 0) continue;
    unfenced_calls = node->is.device_calls;
    unfenced_time = node->is.device_time / fmax(unfenced_calls, 1);
  }
  qsort(kernels, count, sizeof *kernels, by_ratio);
  timing median = kernels[count / 2];
  double gap = median.fenced - median.device;
  judge(found,
        median.device > 0 && gap > -TOLERANCE * median.fenced &&
            gap < TOLERANCE * median.fenced + FENCE_SECONDS,
        ks_format("the median kernel took %.1f us by the device and %.1f us with a fence (%+.1f%%)",
                  1e6 * median.device, 1e6 * median.fenced, -100 * gap / median.fenced));
  judge(found, unfenced_calls == KS_CHECK_LAUNCHES,
        ks_format("%.0f of %d unfenced kernels found their label, at %.1f us each", unfenced_calls,
                  KS_CHECK_LAUNCHES, 1e6 * unfenced_time));
  judge(found, copy_time > 0,
        copy_time > 0 ? ks_format("a copy of %d MiB took %.1f us by the device",
                                  KS_CHECK_COPY_BYTES >> 20, 1e6 * copy_time)
                      : "a copy brought no record");
}

static void judge_profile(results *found, const char *path) {
  ks_profile profile;
  ks_error error;
  if (!ks_profile_load(&profile, path, &error)) {
    judge(found, false, error.text);
    return;
  }
  if (profile.run.timing == KS_TIMING_DEVICE)
    judge_times(found, &profile);
  else
    judge(found, false, "there is no device timing; programs get fence timing");
  ks_profile_free(&profile);
}

// The exit status as a shell has it.
static int run_workload(const char *profile, const char *output, const char *errors) {
  const char *self = ks_own_executable();
  const char *words[] = {self, "run",   "--quiet", "--tools=profile", "--timing=device",
                         "-o", profile, self,      "doctor",          "--gpu",
                         NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output, O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors, O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  pid_t child;
  int status;
  bool has_run = posix_spawn(&child, self, &actions, NULL, (char *const *)words, environ) == 0 &&
                 waitpid(child, &status, 0) == child;
  posix_spawn_file_actions_destroy(&actions);
  if (!has_run) return KS_EXIT_CANNOT_EXECUTE;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static void repeat_lines(results *found, const char *path) {
  ks_strings lines = ks_split(ks_file_start(path, 2048), "\n");
  KS_EACH (line, lines) tell(found, "note", *line);
  free(lines.at);
}

static void check_vendor(results *found, const ks_check_vendor *vendor, const char *folder) {
  const char *profile = ks_format("%s/%s.json", folder, vendor->name);
  const char *output = ks_format("%s/output", folder), *errors = ks_format("%s/errors", folder);
  setenv(WORKLOAD_VARIABLE, vendor->name, true);
  int status = run_workload(profile, output, errors);
  found->subject = vendor->name;
  repeat_lines(found, output);
  if (status == KS_CHECK_FOUND_NO_GPU) return;
  found->has_gpu = true;
  repeat_lines(found, errors);
  if (status == 0)
    judge_profile(found, profile);
  else
    judge(found, false, ks_format("the check ended with status %d", status));
}

static void search_too(const char *folder) {
  const char *path = getenv("LD_LIBRARY_PATH");
  setenv("LD_LIBRARY_PATH", path && *path ? ks_format("%s:%s", path, folder) : folder, true);
}

static bool find_runtimes(const ks_strings *programs, ks_error *error) {
  static const char *const runtimes[] = {"libamdhip64", "libur_loader"};
  KS_EACH (command, *programs) {
    const char *path = ks_program_find(*command);
    if (!path) return KS_FAIL(error, "%s is not an executable file", *command);
    ks_program program = ks_program_inspect(path);
    for (size_t i = 0; i < KS_COUNT(runtimes); i++)
      if (ks_program_library(&program, runtimes[i]))
        search_too(ks_path_folder(ks_program_library(&program, runtimes[i])));
    free(program.libraries.at);
  }
  const char *rocm = getenv("ROCM_PATH");
  search_too(ks_format("%s/lib", rocm && *rocm ? rocm : "/opt/rocm"));
  return true;
}

int ks_check_gpus(const ks_strings *programs) {
  const char *workload = getenv(WORKLOAD_VARIABLE), *temporary = getenv("TMPDIR");
  for (size_t i = 0; workload && i < KS_COUNT(vendors); i++)
    if (strcmp(workload, vendors[i]->name) == 0) return ks_check_workload(vendors[i]);

  ks_error error;
  char folder[4096];
  snprintf(folder, sizeof folder, "%s/kscope-doctor-XXXXXX",
           temporary && *temporary ? temporary : "/tmp");
  if (!find_runtimes(programs, &error) ||
      !(mkdtemp(folder) || KS_FAIL(&error, "cannot make the folder %s: %m", folder)))
    return ks_refuse(&error);
  results found = {.subject = "kscope"};
  struct utsname system = {0};
  uname(&system);
  tell(&found, "ok",
       ks_format(KS_VERSION " on %s %s %s", system.sysname, system.release, system.machine));
  for (size_t i = 0; i < KS_COUNT(vendors); i++) check_vendor(&found, vendors[i], folder);
  ks_folder_remove(folder);
  found.subject = "GPU";
  if (!found.has_gpu) judge(&found, false, "none was found; is its runtime on LD_LIBRARY_PATH?");
  int status = ks_finish_with(&found.text);
  return found.has_problem ? KS_EXIT_GATE_FAILED : status;
}
