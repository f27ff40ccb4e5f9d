// The Trace Event Format of chrome://tracing, which Perfetto's viewer reads too.
#include "trace/layouts.h"

#include "base/json.h"

typedef struct {
  ks_output *out;
  bool has_event, counts_threads_from_zero;
  const char *separator;
} writer;

static void put_member(ks_buffer *out, const char *key, uint64_t number, int fraction_digits) {
  ks_put(out, key);
  ks_put_decimal(out, number, fraction_digits);
}

// Viewers take 0 for the idle task, but APEX's scripts take it for the main thread.
static uint64_t id_of(const writer *w, const ks_track *track) {
  enum { ABOVE_ALL_THREADS = 1 << 20 };
  if (!track) return 0;
  if (!w->counts_threads_from_zero) return track->number + 1;
  return track->type == KS_THREAD_TRACK ? track->thread : ABOVE_ALL_THREADS + track->number;
}

// Leaves the object open.
static ks_buffer *start_event(writer *w, const char *phase, const char *name, int rank) {
  ks_output_drain(w->out);
  ks_buffer *out = &w->out->pending;
  ks_put(out, w->has_event ? w->separator : "\n");
  w->has_event = true;
  ks_put(out, "{\"name\":");
  ks_json_string(out, name);
  ks_put(out, ",\"ph\":\"");
  ks_put(out, phase);
  put_member(out, "\",\"pid\":", (uint64_t)rank, 0);
  return out;
}

static ks_buffer *start_timed(writer *w, const char *phase, const ks_trace_event *event,
                              ks_trace_label label, uint64_t time) {
  ks_buffer *out = start_event(w, phase, label.name, event->track->process->rank);
  put_member(out, ",\"tid\":", id_of(w, event->track), 0);
  put_member(out, ",\"ts\":", time, 3);
  ks_put(out, ",\"cat\":");
  ks_json_string(out, label.category);
  return out;
}

static void put_description(writer *w, int rank, const ks_track *track, const char *name) {
  ks_buffer *out = start_event(w, "M", track ? "thread_name" : "process_name", rank);
  put_member(out, ",\"tid\":", id_of(w, track), 0);
  ks_put(out, ",\"args\":{\"name\":");
  ks_json_string(out, name);
  ks_put(out, "}}");
  out = start_event(w, "M", track ? "thread_sort_index" : "process_sort_index", rank);
  put_member(out, ",\"tid\":", id_of(w, track), 0);
  put_member(out, ",\"args\":{\"sort_index\":", track ? track->type : (uint64_t)rank, 0);
  ks_put(out, "}}");
}

static void put_process(void *w, const ks_trace_process *process) {
  put_description(w, process->rank, NULL, process->name);
}

static void put_track(void *w, const ks_track *track) {
  if (track->type != KS_COUNTER_TRACK) put_description(w, track->process->rank, track, track->name);
}

static void put_frame(writer *w, const ks_trace_event *event) {
  ks_buffer *out = start_timed(w, "X", event, event->label, event->start);
  put_member(out, ",\"dur\":", event->time - event->start, 3);
  if (event->bytes || event->is_unfinished) ks_put(out, ",\"args\":{");
  if (event->bytes) ks_json_number_member(out, "bytes", (double)event->bytes);
  if (event->is_unfinished) ks_json_number_member(out, "unfinished", 1);
  ks_put(out, event->bytes || event->is_unfinished ? "}}" : "}");
}

static void put_arrow_end(writer *w, const char *phase, const ks_trace_event *event) {
  bool is_message = event->type == KS_SENDS || event->type == KS_RECEIVES;
  const char *name = is_message ? "message" : "launch";
  // A receive may come at the very end of its frame, where a viewer takes it to be outside.
  uint64_t time = event->time - (event->type == KS_RECEIVES && event->time);
  ks_buffer *out =
      start_timed(w, phase, event, (ks_trace_label){.category = name, .name = name}, time);
  put_member(out, ",\"id\":", event->flow, 0);
  if (is_message) {
    put_member(out, ",\"args\":{\"peer\":", event->peer, 0);
    put_member(out, ",\"tag\":", event->tag, 0);
    put_member(out, ",\"bytes\":", event->bytes, 0);
    ks_put(out, "}");
  }
  ks_put(out, *phase == 'f' ? ",\"bp\":\"e\"}" : "}");
}

static void put_sample(writer *w, const ks_trace_event *event) {
  ks_trace_label label = {.category = "counter", .name = event->track->name};
  ks_buffer *out = start_timed(w, "C", event, label, event->time);
  ks_put(out, ",\"args\":{");
  ks_json_number_member(out, "value", event->value);
  ks_put(out, "}}");
}

static void put_event(void *w, const ks_trace_event *event) {
  if (event->type == KS_ENDS) put_frame(w, event);
  if (event->type == KS_ENDS && event->flow)
    put_arrow_end(
        w, "f",
        &(ks_trace_event){.track = event->track, .time = event->start, .flow = event->flow});
  if (event->type == KS_LAUNCHES || event->type == KS_SENDS) put_arrow_end(w, "s", event);
  if (event->type == KS_RECEIVES) put_arrow_end(w, "f", event);
  if (event->type == KS_IS_SAMPLED) put_sample(w, event);
  if (event->type == KS_HAPPENS)
    ks_put(start_timed(w, "I", event, event->label, event->time), ",\"s\":\"t\"}");
}

static void put_document(ks_output *out, const ks_traces *traces, bool counts_threads_from_zero) {
  writer w = {.out = out, .counts_threads_from_zero = counts_threads_from_zero, .separator = ",\n"};
  ks_put(&out->pending, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
  ks_traces_play(traces, &(ks_trace_sink){&w, put_process, put_track, put_event});
  ks_put(&out->pending, "\n]}\n");
}

void ks_trace_as_chrome(ks_output *out, const ks_traces *traces) {
  put_document(out, traces, false);
}

void ks_trace_as_chrome_from_zero(ks_output *out, const ks_traces *traces) {
  put_document(out, traces, true);
}

static void put_only_frames(void *w, const ks_trace_event *event) {
  if (event->type == KS_ENDS) put_frame(w, event);
}

void ks_trace_as_chrome_array(ks_output *out, const ks_traces *traces) {
  writer w = {.out = out, .separator = "\n,\n"};
  ks_put(&out->pending, "[");
  ks_traces_play(traces, &(ks_trace_sink){.context = &w, .event = put_only_frames});
  ks_put(&out->pending, "\n]\n");
}
