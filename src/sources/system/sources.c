#include "sources/system/sources.h"

#include "base/intern.h"
#include "base/text.h"

#include <string.h>

static void parse_load(char *text, ks_proc_visitor *visit) {
  visit((ks_proc_value){ks_intern("1 Minute Load average"), "", strtod(text, NULL), false});
}

// Each state's share of the ticks since the last sample. Guests' ticks are counted under User too.
static void parse_cpu(char *text, ks_proc_visitor *visit) {
  static const char *const states[] = {"User",     "Nice", "System",   "Idle",
                                       "I/O Wait", "IRQ",  "soft IRQ", "Steal"};
  static double before[KS_COUNT(states)];
  static bool has_before;
  double ticks[KS_COUNT(states)], all = 0;
  text += strcspn(text, " ");
  for (size_t i = 0; i < KS_COUNT(states); i++) {
    double total = strtod(text, &text);
    all += ticks[i] = KS_MAX(total - before[i], 0);
    before[i] = total;
  }
  for (size_t i = 0; has_before && all > 0 && i < KS_COUNT(states); i++)
    visit((ks_proc_value){ks_format("CPU %s", states[i]), "%", 100 * ticks[i] / all, false});
  has_before = true;
}

// Moves to the next line that reads "key: rest", and returns the key.
static const char *next_pair(char **text, char **rest) {
  for (char *line; (line = strsep(text, "\n"));) {
    char *colon = strchr(line, ':');
    if (!colon) continue;
    *rest = colon + 1;
    line += strspn(line, " ");
    while (colon > line && strchr(" \t", colon[-1])) colon--;
    return ks_intern_bytes(line, colon - line);
  }
  return NULL;
}

static ks_proc_value size_or_count(const char *name, const char *rest) {
  bool is_size = ks_ends_with(rest, " kB");
  return (ks_proc_value){name, is_size ? "B" : "", strtod(rest, NULL) * (is_size ? 1024 : 1),
                         false};
}

static void parse_status(char *text, ks_proc_visitor *visit) {
  char *rest;
  for (const char *key; (key = next_pair(&text, &rest));) {
    bool counts_switches = ks_ends_with(key, "ctxt_switches");
    if (!counts_switches && !ks_starts_with(key, "Vm") && strcmp(key, "Threads") != 0) continue;
    ks_proc_value value = size_or_count(ks_format("status:%s", key), rest);
    value.is_running_total = counts_switches;
    visit(value);
  }
}

static void parse_meminfo(char *text, ks_proc_visitor *visit) {
  char *rest;
  for (const char *key; (key = next_pair(&text, &rest));)
    visit(size_or_count(ks_format("meminfo:%s", key), rest));
}

// The clock is all that changes in this file.
static void parse_cpuinfo(char *text, ks_proc_visitor *visit) {
  char *rest;
  long processor = 0;
  for (const char *key; (key = next_pair(&text, &rest));) {
    if (strcmp(key, "processor") == 0) processor = strtol(rest, NULL, 10);
    if (strcmp(key, "cpu MHz") == 0)
      visit((ks_proc_value){ks_format("cpuinfo.%ld:clock", processor), "Hz",
                            strtod(rest, NULL) * 1e6, false});
  }
}

static void parse_io(char *text, ks_proc_visitor *visit) {
  char *rest;
  for (const char *key; (key = next_pair(&text, &rest));)
    visit((ks_proc_value){ks_format("io:%s", key), ks_starts_with(key, "sysc") ? "" : "B",
                          strtod(rest, NULL), true});
}

static void parse_net(char *text, ks_proc_visitor *visit) {
  enum { COLUMNS_EACH_WAY = 8 };
  static const char *const ways[] = {"receive", "transmit"}, *const columns[] = {"bytes", "packets",
                                                                                 "errs", "drop"};
  char *rest;
  for (const char *interface; (interface = next_pair(&text, &rest));) {
    for (size_t i = 0; i < KS_COUNT(ways) * COLUMNS_EACH_WAY; i++) {
      double total = strtod(rest, &rest);
      size_t column = i % COLUMNS_EACH_WAY;
      if (column < KS_COUNT(columns))
        visit((ks_proc_value){
            ks_format("%s.%s.%s", interface, ways[i / COLUMNS_EACH_WAY], columns[column]),
            column ? "" : "B", total, true});
    }
  }
}

const ks_proc_source ks_proc_sources[] = {
    {"load", "/proc/loadavg", true, parse_load},
    {"cpu", "/proc/stat", true, parse_cpu},
    {"status", "/proc/self/status", false, parse_status},
    {"meminfo", "/proc/meminfo", true, parse_meminfo},
    {"cpuinfo", "/proc/cpuinfo", true, parse_cpuinfo},
    {"net", "/proc/self/net/dev", true, parse_net},
    {"io", "/proc/self/io", false, parse_io},
    {0},
};
