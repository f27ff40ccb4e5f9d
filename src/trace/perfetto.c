// Perfetto's protobuf trace of track events. Field numbers are those of perfetto_trace.proto.
#include "trace/layouts.h"

#include "base/map.h"

#include <string.h>

enum { VARINT, FIXED64, DELIMITED };
enum { TRACE_PACKET = 1 };
enum {
  TIMESTAMP = 8,
  SEQUENCE_ID = 10,
  TRACK_EVENT,
  INTERNED_DATA,
  SEQUENCE_FLAGS,
  TRACK_DESCRIPTOR = 60
};
enum { STATE_CLEARED = 1, NEEDS_STATE };
enum { TRACK_UUID = 1, TRACK_NAME, TRACK_PROCESS, TRACK_PARENT = 5, TRACK_COUNTER = 8 };
enum { PROCESS_PID = 1, PROCESS_NAME = 6, COUNTER_UNIT_NAME = 6 };
enum {
  EVENT_CATEGORY_ID = 3,
  EVENT_ANNOTATION,
  EVENT_TYPE = 9,
  EVENT_NAME_ID,
  EVENT_TRACK,
  EVENT_DOUBLE_VALUE = 44,
  EVENT_FLOW_ID = 47,
  EVENT_LAST_FLOW_ID
};
enum { SLICE_BEGIN = 1, SLICE_END, INSTANT, COUNTER };
enum { ANNOTATION_UINT = 3, ANNOTATION_NAME = 10 };
enum { INTERNED_CATEGORIES = 1, INTERNED_NAMES, INTERNED_ID = 1, INTERNED_TEXT };

typedef struct {
  ks_output *out;
  ks_buffer packet, body, part, interned; // messages under way, from the outermost in
  ks_map ids;
  size_t id_count;
  bool has_packet;
} writer;

static void put_varint(ks_buffer *message, uint64_t number) {
  uint8_t bytes[KS_VARINT_SIZE];
  ks_put_bytes(message, bytes, (size_t)(ks_put_varint(bytes, number) - bytes));
}

static void put_number(ks_buffer *message, unsigned field, uint64_t number) {
  put_varint(message, field << 3 | VARINT);
  put_varint(message, number);
}

static void put_eight_bytes(ks_buffer *message, unsigned field, const void *bytes) {
  put_varint(message, field << 3 | FIXED64);
  ks_put_bytes(message, bytes, sizeof(uint64_t));
}

static void put_delimited(ks_buffer *message, unsigned field, const char *bytes, size_t size) {
  put_varint(message, field << 3 | DELIMITED);
  put_varint(message, size);
  ks_put_bytes(message, bytes, size);
}

static void put_text(ks_buffer *message, unsigned field, const char *text) {
  put_delimited(message, field, text, strlen(text));
}

static void move_into(ks_buffer *message, unsigned field, ks_buffer *inner) {
  put_delimited(message, field, ks_buffer_text(inner), inner->size);
  ks_buffer_cut(inner, 0);
}

static void finish_packet(writer *w, unsigned field) {
  move_into(&w->packet, field, &w->body);
  if (w->interned.size) move_into(&w->packet, INTERNED_DATA, &w->interned);
  put_number(&w->packet, SEQUENCE_ID, 1);
  put_number(&w->packet, SEQUENCE_FLAGS, w->has_packet ? NEEDS_STATE : STATE_CLEARED);
  w->has_packet = true;
  move_into(&w->out->pending, TRACE_PACKET, &w->packet);
  ks_output_drain(w->out);
}

static uint64_t process_uuid(const ks_trace_process *process) {
  return 2 * (uint64_t)process->rank + 1;
}
static uint64_t track_uuid(const ks_track *track) { return 2 * (uint64_t)track->number + 2; }

// Real process ids may repeat from node to node, and 0 is the idle task.
static void put_process(void *context, const ks_trace_process *process) {
  writer *w = context;
  put_number(&w->body, TRACK_UUID, process_uuid(process));
  put_number(&w->part, PROCESS_PID, (uint64_t)process->rank + 1);
  put_text(&w->part, PROCESS_NAME, process->name);
  move_into(&w->body, TRACK_PROCESS, &w->part);
  finish_packet(w, TRACK_DESCRIPTOR);
}

static void put_track(void *context, const ks_track *track) {
  writer *w = context;
  put_number(&w->body, TRACK_UUID, track_uuid(track));
  put_number(&w->body, TRACK_PARENT, process_uuid(track->process));
  put_text(&w->body, TRACK_NAME, track->name);
  if (*track->unit) put_text(&w->part, COUNTER_UNIT_NAME, track->unit);
  if (track->type == KS_COUNTER_TRACK) move_into(&w->body, TRACK_COUNTER, &w->part);
  finish_packet(w, TRACK_DESCRIPTOR);
}

static uint64_t id_of(writer *w, unsigned table, const char *text) {
  size_t *id = ks_map_at(&w->ids, (ks_key){text, NULL, table});
  if (*id) return *id;
  *id = ++w->id_count;
  put_number(&w->part, INTERNED_ID, *id);
  put_text(&w->part, INTERNED_TEXT, text);
  move_into(&w->interned, table, &w->part);
  return *id;
}

static void put_annotation(writer *w, const char *name, uint64_t value) {
  put_text(&w->part, ANNOTATION_NAME, name);
  put_number(&w->part, ANNOTATION_UINT, value);
  move_into(&w->body, EVENT_ANNOTATION, &w->part);
}

static ks_trace_label label_of(const ks_trace_event *event) {
  switch (event->type) {
    case KS_LAUNCHES: return (ks_trace_label){.category = "launch", .name = "launch"};
    case KS_SENDS: return (ks_trace_label){.category = "message", .name = "send"};
    case KS_RECEIVES: return (ks_trace_label){.category = "message", .name = "receive"};
    default: return event->label;
  }
}

static void put_details(writer *w, const ks_trace_event *event) {
  ks_trace_label label = label_of(event);
  put_number(&w->body, EVENT_CATEGORY_ID, id_of(w, INTERNED_CATEGORIES, label.category));
  put_number(&w->body, EVENT_NAME_ID, id_of(w, INTERNED_NAMES, label.name));
  if (event->bytes) put_annotation(w, "size", event->bytes);
  if (event->type == KS_SENDS || event->type == KS_RECEIVES) {
    put_annotation(w, "peer", event->peer);
    put_annotation(w, "tag", event->tag);
  }
  if (event->flow)
    put_eight_bytes(&w->body, event->type == KS_RECEIVES ? EVENT_LAST_FLOW_ID : EVENT_FLOW_ID,
                    &event->flow);
}

static void put_event(void *context, const ks_trace_event *event) {
  static const uint8_t types[] = {
      [KS_BEGINS] = SLICE_BEGIN, [KS_ENDS] = SLICE_END,   [KS_HAPPENS] = INSTANT,
      [KS_IS_SAMPLED] = COUNTER, [KS_LAUNCHES] = INSTANT, [KS_SENDS] = INSTANT,
      [KS_RECEIVES] = INSTANT};
  writer *w = context;
  put_number(&w->packet, TIMESTAMP, event->time);
  put_number(&w->body, EVENT_TYPE, types[event->type]);
  put_number(&w->body, EVENT_TRACK, track_uuid(event->track));
  if (event->type == KS_IS_SAMPLED) {
    put_eight_bytes(&w->body, EVENT_DOUBLE_VALUE, &event->value);
  } else if (event->type != KS_ENDS) {
    put_details(w, event);
  } else if (event->is_unfinished) {
    put_annotation(w, "unfinished", 1);
  }
  finish_packet(w, TRACK_EVENT);
}

void ks_trace_as_perfetto(ks_output *out, const ks_traces *traces) {
  writer w = {.out = out};
  ks_traces_play(traces, &(ks_trace_sink){&w, put_process, put_track, put_event});
  ks_buffer_free(&w.packet);
  ks_buffer_free(&w.body);
  ks_buffer_free(&w.part);
  ks_buffer_free(&w.interned);
  ks_map_free(&w.ids);
}
