// The tool mpi: decides, once MPI runs, whether its calls can be recorded.
#include "base/intern.h"
#include "base/library.h"
#include "job/environment.h"
#include "job/live.h"
#include "sources/mpi/handles.h"
#include "sources/mpi/record.h"
#include "toolkit/kokkos_sign.h"
#include "toolkit/tool.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/auxv.h>
#include <unistd.h>

#define LINK_ORDER "verify_asan_link_order=0"

// A sanitizer that kscope itself was built with says nothing of the program.
static bool is_sanitized(void) {
#if defined KS_SANITIZED || defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
  return false;
#else
  return ks_program_symbol("__asan_init") || ks_program_symbol("__tsan_init") ||
         ks_program_symbol("__msan_init");
#endif
}

static const char *obstacle(void) {
  ks_mpi mpi = {0};
  if (is_sanitized()) return "the program was built with a sanitizer";
  if (ks_mpi_find(&mpi) && ks_mpi_handles_open(&mpi)) return NULL;
  return *mpi.version ? ks_format("kscope does not know this MPI, %s", mpi.version)
                      : "the program's MPI is a stub, or one that kscope does not know";
}

typedef struct {
  bool records, starts_kscope;
} verdict;

static void decide(void *result) {
  const char *reason = obstacle();
  if (reason && ks_job_place_from_environment().rank == 0) ks_say("mpi is off: %s", reason);
  *(verdict *)result = (verdict){!reason, !reason && !ks_recorded() && !ks_kokkos_is_loaded()};
}

// Kokkos starts kscope if it is there, since the tools-args and `elapsed` depend on that.
static bool join(void *library) {
  verdict decided = {0};
  ks_mpi_search_also(library);
  ks_guarded(decide, &decided);
  if (decided.starts_kscope && ks_source_enter()) ks_source_leave();
  return decided.records;
}

static bool defines_mpi_init(ks_view file) {
  static const char wanted[] = "MPI_Init";
  ks_view symbols = ks_elf_section(file, ".symtab"), names = ks_elf_section(file, ".strtab");
  Elf64_Sym symbol;
  for (size_t at = 0; at + sizeof symbol <= symbols.size; at += sizeof symbol) {
    memcpy(&symbol, symbols.bytes + at, sizeof symbol);
    if (symbol.st_shndx != SHN_UNDEF && symbol.st_name + sizeof wanted <= names.size &&
        memcmp(names.bytes + symbol.st_name, wanted, sizeof wanted) == 0)
      return true;
  }
  return false;
}

// A tool in the program may define MPI_Init too, but then a library has the rest.
static bool has_mpi_linked_in(void) {
  Dl_info mpi, program;
  if (dladdr(ks_mpi_symbol("PMPI_Comm_rank"), &mpi) &&
      dladdr((const void *)getauxval(AT_PHDR), &program) && mpi.dli_fbase != program.dli_fbase)
    return false;
  ks_view file = ks_elf_map("/proc/self/exe");
  bool found = defines_mpi_init(file);
  ks_elf_unmap(file);
  return found;
}

static const char *launchers_marker; // which goes when the launcher has taken the results

void ks_mpi_before_abort(void) {
  const double patience = 10;
  if (!launchers_marker || KS_GET(ks_recorded()->world_size) < 2 ||
      access(launchers_marker, F_OK) != 0)
    return;
  ks_recorder_set_aborting();
  for (double end = ks_clock_seconds() + patience;
       access(launchers_marker, F_OK) == 0 && ks_clock_seconds() < end;)
    usleep(10000);
}

static bool start(const ks_options *options, ks_error *error) {
  if (*options->live_prefix) launchers_marker = ks_live_marker_path(options->live_prefix);
  ks_mpi_is.is_wanted = true;
  return !ks_is_first_rank() || !has_mpi_linked_in() ||
         KS_FAIL(error, "the program's MPI is a stub or is linked statically");
}

// For a program that has default options of its own, which hide those of libkscope_mpi.so.
static void prepare(const ks_options *options, const ks_strings *libraries) {
  const char *given = getenv("ASAN_OPTIONS");
  if (!given || !strstr(given, LINK_ORDER))
    setenv("ASAN_OPTIONS", given && *given ? ks_format(LINK_ORDER ":%s", given) : LINK_ORDER, true);
}

static const ks_mpi_core calls = {join, ks_mpi_forget_types, ks_mpi_forget_ranks, ks_mpi_beginners,
                                  KS_MPI_FUNCTION_COUNT};

const ks_tool ks_tool_mpi = {
    .name = "mpi",
    .summary = "Times MPI calls, with their bytes, call sites, buffers and peers.",
    .source = &(const ks_source){"libkscope_mpi.so", "LD_PRELOAD", 0, &calls, sizeof calls},
    .prepare = prepare,
    .start = start,
};
