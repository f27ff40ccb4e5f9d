#include "compat/kokkos_tools/kernel_timer_layout.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "toolkit/host.h"
#include "toolkit/output.h"
#include "toolkit/tool.h"

#include <unistd.h>

static bool wants_json(void) { return ks_variable_is_on("KOKKOS_TOOLS_TIMER_JSON", false); }
static bool wants_binary(void) { return ks_variable_is_on("KOKKOS_TOOLS_TIMER_BINARY", false); }

static bool writes_files(void) { return wants_binary() || wants_json(); }

static bool start(const ks_options *options, ks_error *error) {
  ks_announce("KokkosP: Simple Kernel Timer Library Initialized %s\n", ks_sequence_text());
  return true;
}

static void print_table(const ks_profile *profile) {
  const char *delimiter = getenv("KOKKOSP_OUTPUT_DELIM");
  ks_buffer text = {0};
  ks_put_timer_table(&text, profile,
                     (ks_timer_table){.delimiter = delimiter && *delimiter ? *delimiter : ' ',
                                      .is_from_job = true});
  ks_print(STDOUT_FILENO, &text);
  ks_buffer_free(&text);
}

static void write_file(const ks_profile *profile, const char *extension,
                       void (*put)(ks_buffer *, const ks_profile *)) {
  const char *path =
      ks_path_absolute(ks_format("%s.%s", ks_host_and_pid(profile->run.pid), extension));
  ks_buffer content = {0};
  ks_error error;
  put(&content, profile);
  bool written = ks_file_write(path, &content, &error);
  ks_buffer_cut(&content, 0);
  if (written) {
    ks_printf(&content, "KokkosP: Kernel timing written to %s \n", ks_printable(path));
    ks_print(STDOUT_FILENO, &content);
  } else {
    ks_say("%s; printing the table instead", error.text);
    print_table(profile);
  }
  ks_buffer_free(&content);
}

static void report_own(const ks_profile *profile, const ks_options *options) {
  if (wants_binary()) write_file(profile, "dat", ks_put_timer_dat);
  if (wants_json()) write_file(profile, "json", ks_put_timer_json_file);
}

static void report_own_as_json(const ks_profile *profile, const ks_options *options) {
  write_file(profile, "json", ks_put_timer_json_file);
}

static void report(const ks_profile *profile, const ks_options *options) {
  print_table(profile);
  ks_print_layout(STDERR_FILENO, ks_report_notices, profile, options);
}

const ks_tool ks_tool_kernel_timer = {
    .name = "kernel-timer",
    .summary = "Prints each label's time as the Kokkos Tools timer does, or writes its .dat or "
               "JSON files.",
    .needs_times = true,
    .start = start,
    .report_own = report_own,
    .report = report,
    .skips_report = writes_files,
};

const ks_tool ks_tool_kernel_timer_json = {
    .name = "kernel-timer-json",
    .summary = "Writes that timer's JSON file, as its retired library did.",
    .needs_times = true,
    .start = start,
    .report_own = report_own_as_json,
};
