#include "record/sections.h"

#include "record/folding.h"
#include "record/frames.h"
#include "record/state.h"

#include <pthread.h>
#include <stdlib.h>

// Ids and timers are both reused, so creating and destroying sections in a loop costs no memory.
typedef struct {
  ks_timer *timer; // NULL once destroyed
  uint32_t next_free_id;
} section;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static section *sections;
static uint32_t section_count, section_room, free_id;

static uint32_t take_id(void) {
  uint32_t id = free_id;
  if (id) {
    free_id = sections[id - 1].next_free_id;
    return id;
  }
  if (section_count == section_room) {
    section *more = reallocarray(sections, 2 * (size_t)section_room + 16, sizeof *sections);
    if (!more) return 0;
    sections = more;
    section_room = 2 * section_room + 16;
  }
  return ++section_count;
}

static ks_timer *timer_of(uint32_t id) {
  return id >= 1 && id <= section_count ? sections[id - 1].timer : NULL;
}

static ks_timer *take_timer(const char *label) {
  ks_name *name = ks_recorder_name(label);
  ks_timer *timer = name ? name->spare_section : NULL;
  if (!timer) return ks_recorder_timer(NULL, KS_SECTION, label, NULL);
  name->spare_section = timer->next_spare;
  return timer;
}

static void notify(ks_thread *thread, ks_timer *timer, bool is_created) {
  for (size_t i = 0; i < ks_recorder.listener_count; i++) {
    const ks_listener *listener = &ks_recorder.listeners[i];
    if (listener->section)
      listener->section(listener->context, &(ks_event){.thread = thread, .timer = timer},
                        &timer->notes[i], is_created);
  }
}

uint32_t ks_section_create(ks_thread *thread, const char *label) {
  pthread_mutex_lock(&lock);
  ks_timer *timer = take_timer(ks_label_folded(label));
  uint32_t id = timer ? take_id() : 0;
  if (id) sections[id - 1].timer = timer;
  pthread_mutex_unlock(&lock);
  if (id)
    notify(thread, timer, true);
  else
    ks_recorder_drop();
  return id;
}

// Starts or stops a section. Returns its timer if that changed anything.
static ks_timer *set_running(uint32_t id, bool running, bool must_change) {
  pthread_mutex_lock(&lock);
  ks_timer *timer = timer_of(id);
  bool changes = timer && (KS_GET(timer->start) != 0) != running;
  if (changes && running) KS_SET(timer->start, ks_clock_ticks());
  if (changes && !running) ks_timer_stop(timer, ks_clock_ticks());
  pthread_mutex_unlock(&lock);
  if (must_change && !changes)
    ks_recorder_warn(timer ? KS_WARN_UNBALANCED_SECTION : KS_WARN_UNKNOWN_SECTION,
                     timer ? timer->label : "");
  return changes ? timer : NULL;
}

static ks_timer *stop(ks_thread *thread, uint32_t id, bool must_be_running) {
  ks_timer *timer = set_running(id, false, must_be_running);
  if (timer)
    ks_notify_end(&(ks_event){.thread = thread, .timer = timer, .ticks = ks_clock_ticks()});
  return timer;
}

void ks_section_start(ks_thread *thread, uint32_t id) {
  ks_timer *timer = set_running(id, true, true);
  if (!timer) return;
  ks_notify_begin(&(ks_event){.thread = thread, .timer = timer});
  ks_notify_began(&(ks_event){.thread = thread, .timer = timer, .ticks = ks_clock_ticks()});
}

void ks_section_stop(ks_thread *thread, uint32_t id) { stop(thread, id, true); }

void ks_section_destroy(ks_thread *thread, uint32_t id) {
  stop(thread, id, false);
  pthread_mutex_lock(&lock);
  ks_timer *timer = timer_of(id);
  if (timer) {
    sections[id - 1] = (section){.next_free_id = free_id};
    free_id = id;
  }
  pthread_mutex_unlock(&lock);
  if (!timer) return;
  notify(thread, timer, false);
  pthread_mutex_lock(&lock);
  timer->next_spare = timer->name->spare_section;
  timer->name->spare_section = timer;
  pthread_mutex_unlock(&lock);
}

void ks_sections_stop_all(ks_thread *thread) {
  pthread_mutex_lock(&lock);
  uint32_t count = section_count;
  pthread_mutex_unlock(&lock);
  for (uint32_t id = 1; id <= count; id++) {
    const ks_timer *timer = stop(thread, id, false);
    if (timer) ks_recorder_warn(ks_kinds[KS_SECTION].if_unclosed, timer->label);
  }
}
