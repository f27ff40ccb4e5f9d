// roofline: the tables and the plot of `kscope roofline`, at the end of a job.
#include "base/path.h"
#include "roofline/gpu.h"
#include "roofline/show.h"
#include "roofline/store.h"
#include "toolkit/fresh_name.h"
#include "toolkit/output.h"
#include "toolkit/tool.h"
#include "tools/meters/meters.h"

#include <unistd.h>

static bool check(const ks_options *options, ks_error *error) {
  ks_work work;
  bool is_good = ks_work_read(&work, options->work, error);
  ks_work_free(&work);
  return is_good;
}

static bool start(const ks_options *options, ks_error *error) {
  return *options->work || ks_meters_add("cpu-roofline", false, options, error);
}

// Other ranks may be spinning and this one may be bound to a core. A run that ended early may be
// about to be killed.
static ks_ceilings_origin origin_for(const ks_run *run) {
  if (run->world_size > 1) return KS_STORED_FOR_MOST_THREADS;
  return run->complete ? KS_STORED_OR_MEASURED : KS_STORED;
}

static bool show(ks_roofline *roofline, const ks_options *options, const ks_style *style,
                 ks_error *error) {
  const ks_profile *profile = roofline->profile;
  if (!roofline->kernels.count) return KS_FAIL(error, KS_ROOFLINE_REMEDY);
  if (!ks_roofline_choose_gpu(roofline) &&
      !ks_ceilings_get(&roofline->ceilings, origin_for(&profile->run), error))
    return false;
  ks_roofline_place_kernels(roofline, options->nodes);
  ks_buffer text = {0};
  ks_put(&text, "\n");
  ks_roofline_put_tables(&text, roofline, style);
  if (!options->quiet) ks_print(STDERR_FILENO, &text);
  ks_buffer_free(&text);

  const char *path = ks_fresh_name_for(profile, "roofline.svg");
  if (!ks_roofline_save_plot(roofline, path, error)) return false;
  if (!options->quiet) ks_say("saved the roofline as %s", ks_path_shown(path));
  return true;
}

// The job's time is spent, so a bad line of the work file does not cost what can still be shown.
static void report(const ks_profile *profile, const ks_options *options) {
  ks_roofline roofline = {.profile = profile};
  ks_style style = ks_roofline_style(options, STDERR_FILENO);
  ks_work work;
  ks_error error;
  if (!ks_work_read(&work, options->work, &error)) ks_say("%s", error.text);
  if (!ks_roofline_find_kernels(&roofline, &work, &style, &error)) ks_say("%s", error.text);
  if (!show(&roofline, options, &style, &error)) ks_say("no roofline plot: %s", error.text);
  ks_work_free(&work);
  free(roofline.kernels.at);
}

const ks_tool ks_tool_roofline = {
    .name = "roofline",
    .summary = "Places the kernels under this machine's roofs, in a table and an SVG plot.",
    .needs_times = true,
    .check = check,
    .start = start,
    .report = report,
};
