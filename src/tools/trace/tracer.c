#include "tools/trace/tracer.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "gpu/correlation.h"
#include "record/frames.h"
#include "tools/trace/spool.h"
#include "trace/format.h"

#include <pthread.h>

#define PATH_KEY "kscope trace"

// Room is made at an end, outside the frame's time, for the begins that may follow.
enum { SHORT_RECORD = 2 * KS_VARINT_SIZE, ROOM_FOR_BEGINS = 4096, PASSING_LABEL = 0 };

typedef struct {
  ks_spool *spool;
  uint64_t ticks; // of the last record
  uint32_t label_count;
} stream;

typedef struct {
  uint32_t id;
  char text[];
} shared_label;

static size_t slot;
static _Atomic enum { UNTRIED, TRACING, OFF } state;
// What belongs to no thread: sections, samples and the GPU's work.
static pthread_mutex_t shared_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static stream shared;
static ks_hash_table shared_labels;

KS_INLINE uint64_t advance(stream *s, uint64_t ticks) {
  uint64_t passed = ks_ticks_between(s->ticks, ticks);
  s->ticks += passed;
  return passed;
}

typedef struct {
  size_t count;
  uint64_t at[KS_TRACE_MOST_NUMBERS];
} numbers;

#define NUMBERS(...)                                                                               \
  (numbers) {                                                                                      \
    sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), { __VA_ARGS__ }                          \
  }

static void put_with_texts(stream *s, ks_trace_record record, uint64_t ticks, numbers given,
                           const char *first, const char *second) {
  uint8_t body[KS_TRACE_MOST_NUMBERS * KS_VARINT_SIZE], *body_end = body;
  for (size_t i = 0; i < given.count; i++) body_end = ks_put_varint(body_end, given.at[i]);
  size_t sizes[] = {(size_t)(body_end - body), first ? strlen(first) + 1 : 0,
                    first ? strnlen(second, KS_MAX_LABEL) : 0};
  size_t size = sizes[0] + sizes[1] + sizes[2];
  uint8_t *start = ks_spool_room(s->spool, size + 3 * KS_VARINT_SIZE);
  uint8_t *at = ks_put_varint(start, (uint64_t)record << KS_TRACE_SHAPE_BITS | KS_TRACE_OTHER);
  at = mempcpy(ks_put_varint(ks_put_varint(at, advance(s, ticks)), size), body, sizes[0]);
  if (first) at = mempcpy(mempcpy(at, first, sizes[1]), second, sizes[2]);
  ks_spool_publish(s->spool, start, at);
}

static void put(stream *s, ks_trace_record record, uint64_t ticks, numbers given) {
  put_with_texts(s, record, ticks, given, NULL, NULL);
}

static bool open_stream(stream *s) {
  *s = (stream){ks_spool_create(), ks_recorded()->origin.ticks, PASSING_LABEL + 1};
  if (s->spool) put_with_texts(s, KS_TRACE_LABEL, 0, NUMBERS(PASSING_LABEL, 0), "", "");
  return s->spool;
}

static KS_NOINLINE stream *add_stream(ks_thread *thread) {
  stream *added = ks_recorder_take(sizeof *added);
  if (added && open_stream(added)) return thread->notes[slot] = added;
  ks_recorder_drop();
  return NULL;
}

KS_INLINE stream *stream_of(ks_thread *thread) {
  return KS_LIKELY(thread->notes[slot]) ? thread->notes[slot] : add_stream(thread);
}

// A timer's note holds the label's id, and above it the device that it was defined with.
static KS_NOINLINE void define(stream *s, const ks_timer *timer, uint32_t device, uint64_t *note) {
  uint32_t id = timer->is_transient ? PASSING_LABEL : *note ? (uint32_t)*note : s->label_count++;
  put_with_texts(s, KS_TRACE_LABEL, 0, NUMBERS(id, device), ks_kind_name(timer->kind),
                 timer->label);
  *note = (uint64_t)device << 32 | id;
}

KS_INLINE uint64_t label_of(stream *s, const ks_timer *timer, uint32_t device, uint64_t *note) {
  if (!KS_LIKELY((uint32_t)*note && *note >> 32 == device)) define(s, timer, device, note);
  return (uint32_t)*note;
}

static uint32_t shared_label_of(const char *kind_or_unit, const char *text) {
  uint64_t hash = ks_hash_text(text, ks_hash_text(kind_or_unit, 0));
  shared_label *label;
  for (ks_probe probe = ks_hash_probe(&shared_labels, hash); (label = ks_hash_next(&probe));)
    if (strcmp(label->text, text) == 0) return label->id;
  size_t size = strlen(text) + 1;
  uint32_t id = PASSING_LABEL;
  if ((label = ks_recorder_take(sizeof *label + size)) &&
      ks_hash_add(&shared_labels, hash, label)) {
    memcpy(label->text, text, size);
    id = label->id = shared.label_count++;
  }
  put_with_texts(&shared, KS_TRACE_LABEL, 0, NUMBERS(id, 0), kind_or_unit, text);
  return id;
}

// With a text, the first number is replaced by its label.
static void put_shared(ks_trace_record record, const char *kind_or_unit, const char *text,
                       numbers given) {
  pthread_mutex_lock(&shared_lock);
  if (text) given.at[0] = shared_label_of(kind_or_unit, text);
  put(&shared, record, ks_clock_ticks(), given);
  pthread_mutex_unlock(&shared_lock);
}

static void began(void *context, const ks_event *event, uint64_t *note) {
  const ks_timer *timer = event->timer;
  if (timer->kind == KS_SECTION) {
    put_shared(KS_TRACE_SECTION_START, ks_kind_name(KS_SECTION), timer->label,
               NUMBERS(0, timer->number));
    return;
  }
  stream *s = stream_of(event->thread);
  if (!s) return;
  uint64_t id = label_of(s, timer, event->device, note);
  if (event->copy) put(s, KS_TRACE_BYTES, 0, NUMBERS(event->copy->bytes));
  uint8_t *start = ks_spool_room(s->spool, SHORT_RECORD);
  uint8_t *at = ks_put_varint(start, id << KS_TRACE_SHAPE_BITS | KS_TRACE_BEGIN);
  ks_spool_publish(s->spool, start, ks_put_varint(at, advance(s, event->ticks)));
}

static void end(void *context, const ks_event *event, uint64_t *note) {
  if (event->timer->kind == KS_SECTION) {
    put_shared(KS_TRACE_SECTION_STOP, NULL, NULL, NUMBERS(event->timer->number));
    return;
  }
  stream *s = event->thread->notes[slot];
  if (!s) return;
  uint8_t *start = ks_spool_room(s->spool, ROOM_FOR_BEGINS);
  uint64_t head = advance(s, event->ticks) << KS_TRACE_SHAPE_BITS | KS_TRACE_END;
  ks_spool_publish(s->spool, start, ks_put_varint(start, head));
}

static void instant(void *context, const ks_event *event) {
  stream *s = stream_of(event->thread);
  if (!s) return;
  uint64_t id = label_of(s, event->timer, 0, &event->timer->notes[slot]);
  put(s, KS_TRACE_INSTANT, ks_clock_ticks(), NUMBERS(id));
}

static void put_sample(const char *name, const char *unit, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  put_shared(KS_TRACE_SAMPLE, unit, name, NUMBERS(0, bits));
}

static void sample(void *context, const ks_series *series, double value) {
  if (series->name && series->unit) put_sample(series->name, series->unit, value);
}

static void memory(void *context, const ks_memory_event *event) {
  enum { LONGEST_SPACE = 64 };
  if (!event->is_counted) return;
  char name[LONGEST_SPACE + sizeof " memory"];
  memcpy(mempcpy(name, event->space, strnlen(event->space, LONGEST_SPACE)), " memory",
         sizeof " memory");
  put_sample(name, "B", (double)event->live);
}

static void launch(void *context, ks_thread *thread, uint64_t correlation) {
  stream *s = stream_of(thread);
  if (s) put(s, KS_TRACE_LAUNCH, ks_clock_ticks(), NUMBERS(correlation));
}

static void message(void *context, ks_thread *thread, const ks_message *seen) {
  stream *s = stream_of(thread);
  if (s)
    put(s, seen->is_received ? KS_TRACE_RECEIVE : KS_TRACE_SEND, seen->ticks,
        NUMBERS((uint32_t)seen->peer, (uint32_t)seen->tag, seen->bytes));
}

static void work(void *context, const ks_device_work *done, const ks_timer *timer) {
  bool has_label = ks_is_kernel(timer->kind) && done->kind == KS_GPU_KERNEL;
  uint64_t start = ks_ticks_between(ks_recorded()->origin.nanoseconds, done->start);
  put_shared(KS_TRACE_WORK, ks_kind_name(done->kind), has_label ? timer->label : done->name,
             NUMBERS(0, done->correlation, done->device, done->stream, start,
                     done->end - done->start, done->bytes));
}

static const char *path_for(const ks_options *options) {
  const ks_arena_header *header = ks_recorded();
  const char *path = ks_path_absolute(*options->trace_output
                                          ? options->trace_output
                                          : ks_format("%s/kscope-%.100s-%s.trace", options->folder,
                                                      header->program, options->run_id));
  return ks_path_of_rank(path, KS_GET(header->rank), KS_GET(header->world_size));
}

bool ks_tracer_start(const ks_options *options, ks_error *error) {
  if (state != UNTRIED) return state == TRACING || KS_FAIL(error, "there is no trace");
  state = OFF;
  const char *path = path_for(options);
  if (!open_stream(&shared)) return KS_FAIL(error, "out of memory");
  slot = ks_recorder_listener_count();
  ks_listener listener = {.began = began,
                          .end = end,
                          .instant = instant,
                          .memory = memory,
                          .sample = sample,
                          .launch = launch,
                          .work = work,
                          .message = message,
                          .hears_mpi = true,
                          .is_light = true};
  if (!ks_spools_open(&path, options->run_id, error) || !ks_recorder_listen(listener, error))
    return false;
  state = TRACING;
  ks_recorder_set_metadata(PATH_KEY, path);
  // A tool that started earlier has taken its first samples already.
  KS_EACH_RECORDED (ks_series, series, series)
    if (KS_GET(series->count) == 1) sample(NULL, series, KS_GET(series->mean));
  return true;
}

bool ks_tracer_is_on(void) { return state == TRACING; }

void ks_tracer_flush(void) { ks_spools_flush(); }

void ks_tracer_stop(void) {
  if (state != TRACING) return;
  state = OFF;
  put_shared(KS_TRACE_FINISH, NULL, NULL, (numbers){0});
  ks_spools_close();
}

const char *ks_trace_path_of(const ks_profile *profile) {
  return ks_profile_metadata(profile, PATH_KEY);
}
