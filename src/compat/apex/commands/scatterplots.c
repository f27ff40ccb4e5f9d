// counter_scatterplot.py and task_scatterplot.py: plots of the sample files in the working
// directory.
#include "base/intern.h"
#include "base/lines.h"
#include "base/path.h"
#include "base/text.h"
#include "base/units.h"
#include "compat/apex/commands/commands.h"
#include "toolkit/command.h"
#include "tools/trace/scatter.h"

#include <string.h>

typedef struct {
  ks_plots plots;
  bool of_counters;
  int rank;
} reading;

// Two or three numbers, and a name in single quotes.
static bool take_row(void *context, const char *line, ks_error *error) {
  reading *r = context;
  double numbers[3];
  char *at = (char *)line;
  const char *last_number = line;
  for (int i = 0; i < 2 + r->of_counters; i++) numbers[i] = strtod(last_number = at, &at);
  const char *last_quote = strrchr(at, '\'');
  if (at == last_number || !ks_starts_with(at, " '") || last_quote == at + 1)
    return !*line || KS_FAIL(error, "expected %d numbers and a quoted name", 2 + r->of_counters);
  const char *name = ks_intern_bytes(at + 2, last_quote - at - 2);
  if (r->of_counters)
    ks_scatter_add_sample(&r->plots, name, "", r->rank, (ks_point){numbers[1] * 1e-9, numbers[2]});
  else
    ks_scatter_add_frame(&r->plots, name, (ks_point){numbers[0] * 1e-9, numbers[1] * 1e-9});
  return true;
}

static int plot(const ks_strings *words, bool of_counters) {
  const char *prefix = of_counters ? "apex_counter_samples." : "apex_task_samples.";
  ks_strings paths = ks_folder_list(".", prefix, ".csv");
  reading r = {.of_counters = of_counters};
  ks_error error;
  bool good =
      (words->count == 1 || KS_FAIL(&error, "%s takes no arguments", ks_path_name(words->at[0]))) &&
      (paths.count ||
       KS_FAIL(&error, "there is no %s*.csv here; apex_exec --apex:scatter writes them", prefix));
  KS_EACH (path, paths) {
    r.rank = (int)strtol(ks_path_name(*path) + strlen(prefix), NULL, 10);
    good = good && ks_file_each_line(*path, take_row, &r, &error);
  }
  free(paths.at);
  size_t count = r.plots.plots.count;
  if (!good) ks_plots_free(&r.plots);
  good = good && ks_scatter_write(&r.plots, ".", &error);
  ks_say("%s",
         good ? ks_format("wrote %zu SVG plot%s", count, ks_plural((double)count)) : error.text);
  return good ? KS_EXIT_OK : KS_APEX_FAILURE;
}

int ks_run_counter_scatterplot(const ks_strings *words) { return plot(words, true); }
int ks_run_task_scatterplot(const ks_strings *words) { return plot(words, false); }
