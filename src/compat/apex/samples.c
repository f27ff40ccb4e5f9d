#include "compat/apex/samples.h"

#include "compat/apex/tree.h"

typedef struct {
  ks_output *out;
  double fraction;
  ks_map counts; // of each name so far
} writer;

static void put_counter(void *context, const ks_trace_event *event) {
  writer *w = context;
  if (event->type != KS_IS_SAMPLED) return;
  double factor;
  const char *name = ks_apex_counter_name(event->track->name, event->track->unit, &factor);
  ks_printf(&w->out->pending, "%zu %llu %.15g '%s'\n",
            (*ks_map_at(&w->counts, (ks_key){.first = name}))++, (unsigned long long)event->time,
            event->value * factor, name);
  ks_output_drain(w->out);
}

// Each timer's first call is kept, so that none is missing from the plot.
static void put_task(void *context, const ks_trace_event *event) {
  writer *w = context;
  if (event->type != KS_ENDS) return;
  size_t count = (*ks_map_at(&w->counts, (ks_key){.first = event->label.name}))++;
  if (count && ks_hash_fraction(ks_hash_mix(count, event->time)) >= w->fraction) return;
  ks_printf(&w->out->pending, "%llu %llu '%s'\n", (unsigned long long)event->start,
            (unsigned long long)(event->time - event->start), event->label.name);
  ks_output_drain(w->out);
}

void ks_trace_as_counter_samples(ks_output *out, const ks_traces *traces) {
  writer w = {.out = out};
  ks_traces_play(traces, &(ks_trace_sink){.context = &w, .event = put_counter});
  ks_map_free(&w.counts);
}

void ks_trace_as_task_samples(ks_output *out, const ks_traces *traces, double fraction) {
  writer w = {.out = out, .fraction = fraction};
  ks_traces_play(traces, &(ks_trace_sink){.context = &w, .event = put_task});
  ks_map_free(&w.counts);
}
