#include "trace/decode.h"

#include "base/hash_table.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/printable.h"

#include <string.h>

enum { MOST_LANES = 64, MOST_STREAMS = 1 << 20, DEEPEST = 1 << 17 };
#define LATEST_TIME 4e18

typedef struct track {
  ks_track shown;
  uint64_t now;                   // no event may come before this
  KS_ARRAY(ks_trace_event) stack; // the begins of its open frames
  struct track *next_lane;        // takes what would overlap
} track;

typedef struct {
  ks_trace_label label;
  const char *kind_or_unit, *text;
} definition;

typedef struct {
  uint32_t number;
  uint64_t position, ticks, next_bytes;
  KS_ARRAY(definition) labels;
  track *track;
} stream;

struct ks_decoder {
  const ks_traces *traces;
  const ks_trace_file *file;
  const ks_trace_sink *sink;
  ks_trace_process process;
  uint32_t *track_count;
  KS_ARRAY(stream) streams;
  KS_ARRAY(track *) tracks;
  ks_map stream_places, tracks_by_name, running_sections, message_counts;
  bool is_finished;
};

typedef struct {
  const uint8_t *at, *end;
  bool is_damaged;
} cursor;

static uint64_t take_number(cursor *from) {
  uint64_t number = 0;
  for (unsigned shift = 0; shift < 64 && from->at < from->end; shift += 7) {
    number |= (uint64_t)(*from->at & 0x7f) << shift;
    if (!(*from->at++ & 0x80)) return number;
  }
  from->is_damaged = true;
  return 0;
}

static uint64_t time_after(const ks_decoder *d, double nanoseconds) {
  double offset = (double)(d->file->header.origin_date - d->traces->origin_date);
  return (uint64_t)KS_MIN(offset + nanoseconds, LATEST_TIME);
}

static uint64_t time_at(const ks_decoder *d, uint64_t ticks) {
  return time_after(d, (double)ticks * d->file->tick_length);
}

static track *add_track(ks_decoder *d, ks_track shown) {
  track *added = ks_zeroed(1, sizeof *added);
  KS_APPEND(d->tracks, added);
  shown.process = &d->process;
  shown.number = (*d->track_count)++;
  added->shown = shown;
  if (d->sink->track) d->sink->track(d->sink->context, &added->shown);
  return added;
}

static track *track_named(ks_decoder *d, ks_track_type type, const char *name, const char *unit) {
  size_t *known = ks_map_at(&d->tracks_by_name, (ks_key){name, NULL, type});
  if (!*known)
    *known = (uintptr_t)add_track(d, (ks_track){.type = type, .name = name, .unit = unit});
  return (track *)*known;
}

static track *track_of(ks_decoder *d, stream *s) {
  if (!s->track)
    s->track = add_track(d, (ks_track){.type = KS_THREAD_TRACK,
                                       .name = ks_format("Thread %u", s->number - 1),
                                       .unit = "",
                                       .thread = s->number - 1});
  return s->track;
}

static track *free_lane(ks_decoder *d, track *first, uint64_t time) {
  track *lane = first;
  for (int count = 1; count < MOST_LANES && (lane->stack.count || lane->now > time); count++) {
    if (!lane->next_lane)
      lane->next_lane =
          add_track(d, (ks_track){.type = first->shown.type,
                                  .name = ks_format("%s (%d)", first->shown.name, count + 1),
                                  .unit = ""});
    lane = lane->next_lane;
  }
  return lane;
}

static ks_trace_event emit(ks_decoder *d, track *on, ks_trace_event event) {
  event.track = &on->shown;
  event.time = on->now = KS_MAX(on->now, event.time);
  if (event.label.kind != KS_MPI || event.label.name) d->sink->event(d->sink->context, &event);
  return event;
}

static void begin(ks_decoder *d, track *on, ks_trace_event event) {
  event.type = KS_BEGINS;
  event = emit(d, on, event);
  KS_APPEND(on->stack, event);
}

static void end(ks_decoder *d, track *on, uint64_t time, bool is_unfinished) {
  if (!on->stack.count) return;
  ks_trace_event event = on->stack.at[--on->stack.count];
  event.type = KS_ENDS;
  event.start = event.time;
  event.time = time;
  event.is_unfinished = is_unfinished;
  emit(d, on, event);
}

static const definition *label_with_id(const stream *s, uint64_t id, cursor *from) {
  static const definition none = {{KS_OTHER, "", ""}, "", ""};
  from->is_damaged |= id >= s->labels.count;
  return id < s->labels.count ? &s->labels.at[id] : &none;
}

static const definition *take_label(const stream *s, cursor *from) {
  return label_with_id(s, take_number(from), from);
}

// Ids come in order, and may be defined again.
static void define(ks_decoder *d, stream *s, cursor *from) {
  uint64_t id = take_number(from), device = take_number(from);
  const uint8_t *divide = memchr(from->at, '\0', (size_t)(from->end - from->at));
  from->is_damaged |= !divide || id > s->labels.count;
  if (from->is_damaged) return;
  const char *first = ks_intern((const char *)from->at);
  const char *text = ks_intern_bytes((const char *)divide + 1, (size_t)(from->end - divide - 1));
  if (id == s->labels.count) KS_APPEND(s->labels, (definition){0});
  s->labels.at[id] = (definition){d->traces->name(ks_kind_named(first), text, (uint32_t)device),
                                  ks_printable(first), ks_printable(text)};
}

static uint64_t take_flow(const ks_decoder *d, cursor *from) {
  return (uint64_t)(d->process.rank + 1u) << 32 | (uint32_t)take_number(from);
}

static void take_work(ks_decoder *d, const stream *s, cursor *from) {
  ks_trace_event work = {.label = take_label(s, from)->label};
  work.flow = take_flow(d, from);
  unsigned device = (unsigned)take_number(from), queue = (unsigned)take_number(from);
  double start = (double)take_number(from), length = (double)take_number(from);
  work.bytes = take_number(from);
  work.time = time_after(d, start);
  if (from->is_damaged) return;
  // Kernels and copies are reported apart, and so not in one order.
  const char *name = ks_format("GPU %u stream %u%s", device, queue,
                               work.label.kind == KS_GPU_COPY ? " copies" : "");
  track *lane = free_lane(d, track_named(d, KS_GPU_TRACK, name, ""), work.time);
  begin(d, lane, work);
  end(d, lane, time_after(d, start + length), false);
}

static void start_section(ks_decoder *d, const stream *s, cursor *from, ks_trace_event event) {
  event.label = take_label(s, from)->label;
  ks_key key = {.number = take_number(from)};
  if (from->is_damaged) return;
  track *lane = free_lane(d, track_named(d, KS_SECTION_TRACK, event.label.name, ""), event.time);
  *ks_map_at(&d->running_sections, key) = (uintptr_t)lane;
  begin(d, lane, event);
}

static void stop_section(ks_decoder *d, cursor *from, uint64_t time) {
  const size_t *lane = ks_map_find(&d->running_sections, (ks_key){.number = take_number(from)});
  if (lane) end(d, (track *)*lane, time, false);
}

static void take_sample(ks_decoder *d, const stream *s, cursor *from, ks_trace_event event) {
  const definition *counter = take_label(s, from);
  uint64_t bits = take_number(from);
  memcpy(&event.value, &bits, sizeof bits);
  event.type = KS_IS_SAMPLED;
  if (from->is_damaged) return;
  const char *name = counter->text, *unit = counter->kind_or_unit;
  double factor = 1;
  if (d->traces->name_counter)
    name = d->traces->name_counter(name, unit, &factor), unit = ks_intern("");
  event.value *= factor;
  emit(d, track_named(d, KS_COUNTER_TRACK, name, unit), event);
}

// Messages with one sender, receiver and tag arrive in order, so each end can number them alone.
// A flow's id lies above those of launches, and is exact in JSON.
static void take_message(ks_decoder *d, stream *s, cursor *from, ks_trace_event event) {
  event.peer = (uint32_t)take_number(from);
  event.tag = (uint32_t)take_number(from);
  event.bytes = take_number(from);
  track *on = track_of(d, s);
  if (from->is_damaged || !on->stack.count) return;
  event.label = on->stack.at[on->stack.count - 1].label;
  uint64_t own = (uint32_t)d->process.rank, peer = event.peer;
  uint64_t channel =
      ks_hash_mix(event.type == KS_SENDS ? own << 32 | peer : peer << 32 | own, event.tag);
  size_t *count = ks_map_at(&d->message_counts, (ks_key){.number = channel + event.type});
  event.flow = (uint64_t)1 << 52 | ks_hash_mix(channel, ++*count) >> 12;
  emit(d, on, event);
}

static void take_other(ks_decoder *d, stream *s, uint64_t record, cursor *from) {
  ks_trace_event event = {.time = time_at(d, s->ticks)};
  switch (record) {
    case KS_TRACE_LABEL: define(d, s, from); break;
    case KS_TRACE_BYTES: s->next_bytes = take_number(from); break;
    case KS_TRACE_SECTION_START: start_section(d, s, from, event); break;
    case KS_TRACE_SECTION_STOP: stop_section(d, from, event.time); break;
    case KS_TRACE_SAMPLE: take_sample(d, s, from, event); break;
    case KS_TRACE_WORK: take_work(d, s, from); break;
    case KS_TRACE_FINISH: d->is_finished = true; break;
    case KS_TRACE_INSTANT:
      event.type = KS_HAPPENS;
      event.label = take_label(s, from)->label;
      if (!from->is_damaged) emit(d, track_of(d, s), event);
      break;
    case KS_TRACE_LAUNCH:
      event.type = KS_LAUNCHES;
      event.flow = take_flow(d, from);
      emit(d, track_of(d, s), event);
      break;
    case KS_TRACE_SEND:
    case KS_TRACE_RECEIVE:
      event.type = record == KS_TRACE_SEND ? KS_SENDS : KS_RECEIVES;
      take_message(d, s, from, event);
      break;
    default: break;
  }
}

static void take_record(ks_decoder *d, stream *s, cursor *from) {
  uint64_t head = take_number(from), shape = head % (1 << KS_TRACE_SHAPE_BITS);
  head >>= KS_TRACE_SHAPE_BITS;
  s->ticks += shape == KS_TRACE_END ? head : take_number(from);
  if (shape == KS_TRACE_END) {
    end(d, track_of(d, s), time_at(d, s->ticks), false);
  } else if (shape == KS_TRACE_BEGIN) {
    ks_trace_event event = {.time = time_at(d, s->ticks),
                            .label = label_with_id(s, head, from)->label,
                            .bytes = s->next_bytes};
    s->next_bytes = 0;
    from->is_damaged |= track_of(d, s)->stack.count == DEEPEST;
    if (!from->is_damaged) begin(d, s->track, event);
  } else {
    uint64_t size = take_number(from);
    from->is_damaged |= shape != KS_TRACE_OTHER || size > (uint64_t)(from->end - from->at);
    if (from->is_damaged) return;
    cursor body = {from->at, from->at + size, false};
    take_other(d, s, head, &body);
    *from = (cursor){body.end, from->end, body.is_damaged};
  }
}

bool ks_decoder_take(ks_decoder *d, const ks_trace_block *block, const uint8_t *bytes) {
  if (block->stream >= MOST_STREAMS) return false;
  size_t *place = ks_map_at(&d->stream_places, (ks_key){.number = block->stream});
  KS_APPEND_ONCE(d->streams, place, (stream){.number = block->stream});
  stream *s = &d->streams.at[*place - 1];
  uint64_t repeated = s->position - KS_MIN(s->position, block->position);
  s->position = KS_MAX(s->position, block->position + block->size);
  cursor from = {bytes + KS_MIN(repeated, block->size), bytes + block->size, false};
  while (from.at < from.end && !from.is_damaged) take_record(d, s, &from);
  return !from.is_damaged;
}

ks_decoder *ks_decoder_open(const ks_traces *traces, const ks_trace_file *file,
                            const ks_trace_sink *sink, uint32_t *track_count) {
  const ks_trace_header *header = &file->header;
  const char *name = ks_format("Rank %d: %s on %s", header->rank, header->program, header->host);
  ks_decoder *d = ks_zeroed(1, sizeof *d);
  *d = (ks_decoder){
      .traces = traces,
      .file = file,
      .sink = sink,
      .process = {header->rank, header->pid, ks_printable(header->host), ks_printable(name)},
      .track_count = track_count};
  if (sink->process) sink->process(sink->context, &d->process);
  return d;
}

bool ks_decoder_close(ks_decoder *d) {
  KS_EACH (on, d->tracks) {
    while ((*on)->stack.count) end(d, *on, time_at(d, d->file->end_ticks), true);
    free((*on)->stack.at);
    free(*on);
  }
  KS_EACH (s, d->streams) free(s->labels.at);
  free(d->streams.at);
  free(d->tracks.at);
  ks_map_free(&d->stream_places);
  ks_map_free(&d->tracks_by_name);
  ks_map_free(&d->running_sections);
  ks_map_free(&d->message_counts);
  bool is_finished = d->is_finished;
  free(d);
  return is_finished;
}
