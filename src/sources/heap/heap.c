// The heap tool. Blocks are tracked from the library's loading on, but only a process in which
// kscope comes to start says anything.
#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/ticker.h"
#include "sources/heap/leak_report.h"
#include "sources/heap/tallies.h"
#include "sources/heap/tracker.h"
#include "symbols/symbols.h"
#include "toolkit/output.h"
#include "toolkit/preload.h"
#include "toolkit/tool.h"

#include <unistd.h>

#define FLUSH_PERIOD 0.25

static _Atomic(const ks_options *) settled; // once the tool has started
static const char *report_pattern;
static ks_ticker flusher;

// Ranks must not overwrite each other's lists, even if the name has no "%r".
static const char *report_path(int rank) {
  if (rank > 0 && !strstr(report_pattern, "%r") && !ks_file_is_stream(report_pattern))
    return ks_format("%s.%d", report_pattern, rank);
  ks_buffer path = {0};
  const char *rest = report_pattern;
  for (const char *mark; (mark = strstr(rest, "%r")); rest = mark + strlen("%r"))
    ks_printf(&path, "%.*s%d", (int)(mark - rest), rest, rank);
  ks_put(&path, rest);
  return ks_buffer_intern(&path);
}

static void save_leaks(ks_heap_leaks *leaks, int rank) {
  ks_buffer text = {0};
  ks_error error;
  ks_heap_put_all_leaks(&text, leaks, settled->source_lines);
  if (!ks_file_write(report_path(rank), &text, &error))
    ks_say("%s; the leak list was not saved", error.text);
  ks_buffer_free(&text);
}

static void print_leaks(ks_heap_leaks *leaks) {
  ks_buffer text = {0};
  ks_heap_put_largest_leaks(&text, leaks, settled->source_lines);
  ks_print(STDERR_FILENO, &text);
  ks_buffer_free(&text);
}

static void report_leaks(void *unused) {
  int rank = ks_own_rank();
  bool prints = rank == 0 && !settled->quiet;
  if (!prints && !report_pattern) return;
  ks_heap_leaks leaks = ks_heap_leaks_collect();
  if (report_pattern) save_leaks(&leaks, rank);
  if (prints && leaks.list.count) print_leaks(&leaks);
  ks_heap_leaks_free(&leaks);
}

static bool has_started_here(void) { return settled && getpid() == ks_recorded()->pid; }

static void after_all_destructors(int status, void *unused) {
  if (ks_heap_tracker_stop() && has_started_here()) ks_guarded(report_leaks, NULL);
}

// A handler from before main runs after every library's destructors, which may still free blocks.
// One from atexit would run with this library's.
static void load(ks_heap_unwinder *unwind) {
  ks_preload_begin();
  on_exit(after_all_destructors, NULL);
  ks_heap_tracker_start(unwind);
}

static void open_symbols(void *unused) { ks_symbols_open(); }

static void unload(void) {
  ks_preload_end();
  // Opening a library after the destructors would run its dependencies' constructors again.
  if (has_started_here()) ks_guarded(open_symbols, NULL);
}

static bool check(const ks_options *options, ks_error *error) {
  const char *path = options->heap_report;
  return !*path || strstr(ks_path_folder(path), "%r") || ks_file_check_writable(path, error);
}

static bool start(const ks_options *options, ks_error *error) {
  if (ks_heap_tracker_was_forked()) return KS_FAIL(error, "this process is a forked child");
  if (*options->heap_report) report_pattern = options->heap_report;
  ks_heap_measures_create();
  settled = options;
  // For the launcher, which reports on a program that is killed, as one out of memory is.
  if (*options->live_prefix &&
      !ks_ticker_start(&flusher, ks_heap_tracker_flush, FLUSH_PERIOD, error))
    ks_say("%s", error->text);
  return true;
}

static void stop(void) { ks_ticker_stop(&flusher); }

static const ks_heap_calls calls = {load, unload, ks_heap_allocated, ks_heap_freeing,
                                    ks_heap_reallocate};

const ks_tool ks_tool_heap = {
    .name = "heap",
    .summary = "Counts the malloc family's blocks and bytes in each region, and lists leaks at "
               "exit: see --heap-report.",
    .source = &(const ks_source){"libkscope_heap.so", "LD_PRELOAD", 0, &calls, sizeof calls},
    .check = check,
    .start = start,
    .flush = ks_heap_tracker_flush,
    .stop = stop,
};
