// kscope doctor: checks this installation, this machine and, if one is named, a program.
#include "base/clock.h"
#include "base/file.h"
#include "base/installation.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/plugin.h"
#include "base/printable.h"
#include "cli/gpu_check/check.h"
#include "cli/program.h"
#include "cli/remarks.h"
#include "cli/run/orphans.h"
#include "cli/verbs.h"
#include "job/environment.h"
#include "job/live.h"
#include "symbols/demangle.h"
#include "toolkit/tool.h"

#include <dlfcn.h>
#include <string.h>

typedef enum { FINE, NOTE, PROBLEM } verdict;

typedef struct {
  ks_buffer text;
  bool has_problem;
} findings;

static void tell(findings *found, verdict level, const char *subject, const char *detail) {
  static const char *const words[] = {"ok", "note", "PROBLEM"};
  ks_printf(&found->text, "%-8s %-12s %s\n", words[level], subject, ks_printable(detail));
  found->has_problem |= level == PROBLEM;
}

static void check_library(findings *found) {
  const char *path = ks_installed_library("libkscope.so");
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  bool loads = library && dlsym(library, "kokkosp_init_library");
  tell(found, loads ? FINE : PROBLEM, "library", loads ? path : dlerror());
}

static void check_machine(findings *found) {
  tell(found, ks_clock_has_counter ? FINE : NOTE, "clock",
       ks_clock_has_counter ? "the CPU's own counter"
                            : "clock_gettime, which costs more: this CPU has no steady counter");
  bool demangles = strcmp(ks_demangled("N6Kokkos6SerialE"), "Kokkos::Serial") == 0;
  tell(found, demangles ? FINE : NOTE, "names",
       demangles ? "the C++ runtime's demangler"
                 : "no libstdc++ or libc++abi, so kscope report shows mangled names");

  ks_live live;
  ks_error error;
  bool joined = ks_live_join(&live, ks_job_run_id(), &error);
  tell(found, joined ? FINE : PROBLEM, "crash data",
       joined ? ks_format("kept in %s", ks_path_folder(live.folder)) : error.text);
  if (joined) ks_live_leave(&live);
  size_t orphans = ks_count_orphans();
  if (orphans)
    tell(found, NOTE, "crash data",
         ks_format("%zu left by killed runs; kscope report recovers them", orphans));
  if (!ks_file_check_writable("kscope-doctor.json", &error))
    tell(found, NOTE, "output", "this folder is not writable, so give kscope run an -o FILE");
}

// Never a problem, since a job may run elsewhere, and a debug build may be meant.
static void tell_all(findings *found, ks_remarks remarks) {
  KS_EACH (remark, remarks)
    tell(found, remark->is_fine ? FINE : NOTE, remark->subject, remark->text);
  free(remarks.at);
}

static void check_plugins(findings *found) {
  static const char *const plugins[][2] = {
      {"cupti", "CUDA programs get fence timing"},
      {"rocprofiler", "HIP programs get fence timing"},
      {"xpti", "SYCL programs get fence timing"},
      {"unwind", "stacks knows only the innermost function of a sample"},
      {"pcre2", "there is no kernel filter"},
      {"nvml", "gpu-monitor cannot see NVIDIA GPUs"},
      {"rocm_smi", "gpu-monitor cannot see AMD GPUs"},
      {"itt", "vtune and vtune-focused are off"},
      {"nvtx", "nvtx and nvtx-focused are off"},
      {"papi", "papi is off"},
      {"events", "--meters knows few PAPI names"},
      {"zlib", "timelines cannot be compressed"},
      {"otf2", "there are no OTF2 timelines"},
      {"units", "unoptimized kernels get no file name"},
      {"dw", "addresses get no file and line, and few get a name"}};
  for (size_t i = 0; i < KS_COUNT(plugins); i++) {
    ks_error error;
    bool loads = ks_plugin_open(plugins[i][0], 0, &error);
    tell(found, loads ? FINE : NOTE, plugins[i][0],
         loads ? "the plug-in loads" : ks_format("%s; %s", error.text, plugins[i][1]));
  }
}

static void check_variables(findings *found) {
  ks_options options = ks_options_defaults();
  ks_tools tools = {0};
  ks_error error;
  if (!ks_options_read_variables(&options, KS_VARIABLE_PREFIX))
    tell(found, PROBLEM, "variables", "a KSCOPE_ variable is wrong; see the message above");
  if (!ks_tools_named(&tools, ks_tools_adjusted(options.tools, ""), &error))
    tell(found, PROBLEM, "variables", error.text);
  free(tools.at);
  const char *modern = getenv("KOKKOS_TOOLS_LIBS"), *old = getenv("KOKKOS_PROFILE_LIBRARY");
  if (modern && old && strcmp(modern, old) != 0)
    tell(found, PROBLEM, "variables",
         "KOKKOS_TOOLS_LIBS and KOKKOS_PROFILE_LIBRARY differ, so Kokkos 3.7 and later abort");
}

static void check_mpi(findings *found, const ks_program *program) {
  const char *library = ks_program_library(program, "libmpi.");
  if (!library) library = ks_program_library(program, "libmpich");
  if (!library) library = ks_program_library(program, "libmpi_");
  tell(found, FINE, "MPI", library ? library : "none linked");
}

static void check_program(findings *found, const char *command) {
  const char *path = ks_program_find(command);
  tell(found, path ? FINE : PROBLEM, "program",
       path ? path : ks_format("%s is not an executable file", command));
  if (!path) return;
  ks_program program = ks_program_inspect(path);
  if (program.can_load_tools)
    tell(found, FINE, "Kokkos",
         ks_format("in %s; reads %s", program.kokkos_file,
                   program.kokkos == KS_READS_NEW_VARIABLE ? "KOKKOS_TOOLS_LIBS"
                                                           : "KOKKOS_PROFILE_LIBRARY only"));
  else
    tell(found, program.is_binary ? PROBLEM : NOTE, "Kokkos", ks_program_why_silent(&program));
  if (program.is_dynamic) check_mpi(found, &program);
  if (program.kokkos) tell_all(found, ks_remarks_on_build(&program));
  free(program.libraries.at);
}

static int doctor(ks_options *flags, const ks_strings *programs) {
  if (flags->gpu) return ks_check_gpus(programs);
  findings found = {0};
  tell(&found, FINE, "kscope", KS_VERSION);
  check_library(&found);
  check_machine(&found);
  tell_all(&found, ks_remarks_on_placement());
  check_plugins(&found);
  check_variables(&found);
  KS_EACH (program, *programs) check_program(&found, *program);
  int status = ks_finish_with(&found.text);
  return found.has_problem ? KS_EXIT_GATE_FAILED : status;
}

const ks_verb ks_verb_doctor = {
    .name = "doctor",
    .usage = "[--gpu] [PROGRAM]",
    .summary = "Checks this installation and machine, and whether a program can be profiled.",
    .option_uses = KS_FOR_DOCTOR,
    .failure_status = KS_EXIT_BAD_INPUT,
    .run = doctor,
};
