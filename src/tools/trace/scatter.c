#include "tools/trace/scatter.h"

#include "base/intern.h"
#include "tools/trace/timeline.h"

enum { MOST_FRAMES = 16 };

static const char frames_title[] = "top task scatterplot"; // APEX's name for the file
static const char x_title[] = "time since the start";

void ks_scatter_add_sample(ks_plots *plots, const char *counter, const char *unit, int rank,
                           ks_point point) {
  ks_plot wanted = {.title = counter, .x_title = x_title, .x_unit = "s", .y_unit = unit};
  ks_plot_add(ks_plots_find(plots, wanted), ks_format("rank %d", rank), point);
}

void ks_scatter_add_frame(ks_plots *plots, const char *name, ks_point start_and_length) {
  ks_plot wanted = {.title = frames_title, .x_title = x_title, .x_unit = "s", .y_unit = "s"};
  ks_plot_add(ks_plots_find(plots, wanted), name, start_and_length);
}

bool ks_scatter_write(ks_plots *plots, const char *folder, ks_error *error) {
  KS_EACH (plot, plots->plots)
    if (plot->title == frames_title) ks_plot_keep_largest(plot, MOST_FRAMES);
  return ks_plots_write(plots, folder, error);
}

static void add_event(void *plots, const ks_trace_event *event) {
  const ks_track *track = event->track;
  if (event->type == KS_IS_SAMPLED)
    ks_scatter_add_sample(plots, track->name, track->unit, track->process->rank,
                          (ks_point){(double)event->time * 1e-9, event->value});
  // A region that spans the run would flatten the rest.
  if (event->type == KS_ENDS && event->label.kind != KS_REGION && event->label.kind != KS_SECTION)
    ks_scatter_add_frame(
        plots, event->label.name,
        (ks_point){(double)event->start * 1e-9, (double)(event->time - event->start) * 1e-9});
}

bool ks_write_scatter(const ks_traces *traces, const char *path, ks_error *error) {
  ks_plots plots = {0};
  ks_traces_play(traces, &(ks_trace_sink){.context = &plots, .event = add_event});
  return ks_scatter_write(&plots, path, error);
}
