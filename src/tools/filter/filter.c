// The kernel filter: only kernels whose whole label matches a pattern are recorded and passed on.
#include "tools/filter/filter.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/text.h"
#include "record/recorder.h"
#include "toolkit/host.h"
#include "toolkit/tool.h"
#include "tools/filter/pattern_file.h"
#include "tools/filter/patterns.h"

#define RULE "============================================================\n"

enum { UNDECIDED, PASSES, REFUSED };

static const ks_pattern_plugin *engine;
static KS_ARRAY(void *) patterns;
static ks_strings texts;
static bool has_banners;

static bool selects(ks_name *name) {
  uint8_t verdict = KS_GET(name->filter_verdict);
  if (verdict == UNDECIDED) {
    verdict = REFUSED;
    KS_EACH (pattern, patterns)
      if (verdict == REFUSED && engine->matches(*pattern, name->text)) verdict = PASSES;
    KS_SET(name->filter_verdict, verdict);
  }
  return verdict == PASSES;
}

static bool add_pattern(const char *text, ks_error *error) {
  void *pattern = engine->compile(text, error);
  if (!pattern) return false;
  KS_APPEND(patterns, pattern);
  KS_APPEND(texts, text);
  return true;
}

// A bad line costs that line alone.
static void add_line(const char *path, int line, const char *pattern) {
  ks_error error;
  if (!add_pattern(pattern, &error) && ks_is_first_rank())
    ks_say("%s:%d: %s; this pattern is left out", ks_path_shown(path), line, error.text);
}

static void announce(const char *path) {
  ks_announce(RULE "KokkosP: Filter File: %s\n" RULE, ks_printable(path));
  KS_EACH (text, texts) ks_announce("KokkosP: Filter [%s]\n", ks_printable(*text));
  ks_announce("KokkosP: Kernel Filtering is %s\n" RULE, patterns.count ? "enabled" : "disabled");
}

static bool check(const ks_options *options, ks_error *error) {
  if (!*options->filter && !*options->filter_file) return true;
  engine = ks_plugin_open("pcre2", sizeof *engine, error);
  if (engine && *options->filter && !add_pattern(options->filter, error))
    return KS_FAIL(error, "--filter: %s", error->text);
  ks_buffer unused = {0};
  return engine &&
         (!*options->filter_file || ks_file_read(options->filter_file, 0, &unused, error));
}

static void select_kernels(void) {
  static bool is_selecting;
  if (!is_selecting)
    ks_recorder_select((ks_selector){
        .selects = selects, .place = (uint32_t)ks_host_sequence(), .is_constant = true});
  is_selecting = true;
  ks_recorder_set_metadata("kscope filter", ks_join(&texts, " or "));
}

bool ks_filter_by_search(const char *pattern, ks_error *error) {
  engine = ks_plugin_open("pcre2", sizeof *engine, error);
  if (!engine || !add_pattern(ks_format("(?s:.*?)(?:%s)(?s:.*)", pattern), error)) return false;
  select_kernels();
  return true;
}

static bool start(const ks_options *options, ks_error *error) {
  const char *variable = getenv("KOKKOSP_KERNEL_FILTER");
  const char *path = *options->filter_file   ? options->filter_file
                     : variable && *variable ? variable
                                             : NULL;
  if (!path && !*options->filter)
    return KS_FAIL(error, "neither KOKKOSP_KERNEL_FILTER nor --filter is given");
  engine = ks_plugin_open("pcre2", sizeof *engine, error);
  if (!engine || !check(options, error) || (path && !ks_pattern_file_read(path, add_line, error)))
    return false;
  has_banners = path && path == variable;
  if (has_banners) announce(path);
  if (patterns.count) select_kernels();
  return true;
}

static void stop(void) {
  if (has_banners) ks_announce(RULE "KokkosP: Kernel filtering library, finalized.\n" RULE);
}

const ks_tool ks_tool_filter = {
    .name = "filter",
    .summary =
        "Passes on only the kernels that match --filter, --filter-file or KOKKOSP_KERNEL_FILTER.",
    .check = check,
    .start = start,
    .stop = stop,
};
