#include "record/recorder.h"

#include "base/alloc.h"
#include "base/arena.h"
#include "record/frames.h"
#include "record/state.h"
#include "record/untied.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { CACHE_LINE = 64 };

ks_recorder_state ks_recorder;
static ks_timer idle_root;
static ks_thread idle_thread = {.top = &idle_root};
KS_FAST_THREAD_LOCAL ks_thread *ks_this_thread;
KS_FAST_THREAD_LOCAL ks_thread *ks_hot_thread = &idle_thread;

// Recursive, so that the functions of this file can be built from each other.
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static ks_arena arena;
static ks_hash_table names, pairs;
static uint32_t timer_count, name_count, warning_count;
static ks_thread *all_threads, *spare_threads; // kept for good, so that leak checkers stay quiet
static pthread_key_t thread_exit_key;
static bool has_thread_exit_key;

static void *take(size_t size, size_t alignment) {
  pthread_mutex_lock(&lock);
  void *memory = ks_arena_take(&arena, size, alignment);
  if (arena.has_outgrown_file) KS_SET(ks_recorder.header->has_outgrown_file, true);
  pthread_mutex_unlock(&lock);
  return memory;
}

void *ks_recorder_take(size_t size) { return take(size, _Alignof(max_align_t)); }

const ks_arena_header *ks_recorded(void) { return ks_recorder.header; }

ks_arena_view ks_own_arena(void) {
  pthread_mutex_lock(&lock);
  size_t size = arena.usable;
  pthread_mutex_unlock(&lock);
  return (ks_arena_view){ks_recorder.header, size};
}

static void publish(ks_list *list, ks_link *item) {
  pthread_mutex_lock(&lock);
  ks_link *last = list->last ? list->last : &list->head;
  item->position = last->position + 1;
  KS_PUBLISH(last->next, item);
  list->last = item;
  pthread_mutex_unlock(&lock);
}

void ks_recorder_publish(size_t list_offset, ks_link *item) {
  publish((ks_list *)((char *)ks_recorder.header + list_offset), item);
}

void ks_recorder_drop(void) { atomic_fetch_add(&ks_recorder.header->dropped, 1); }

static ks_name *add_name(const char *text, uint64_t hash) {
  _Static_assert(offsetof(ks_name, text) >= KS_TEXT_MARGIN, "ks_same_text reads before a name");
  size_t length = strnlen(text, KS_MAX_LABEL);
  ks_name *name = take(sizeof *name + length + KS_TEXT_MARGIN, _Alignof(ks_name));
  if (!name || !ks_hash_add(&names, hash, name)) return NULL;
  name_count++;
  memcpy(name->text, text, length);
  name->hash = (uint32_t)hash;
  name->is_tool_fence = ks_is_tool_fence(name->text);
  name->is_cut = text[length] != '\0';
  if (name->is_cut) ks_recorder_warn(KS_WARN_LABEL_CUT, "");
  return name;
}

static ks_name *find_name(const char *text, uint64_t hash) {
  ks_name *name;
  for (ks_probe probe = ks_hash_probe(&names, hash); (name = ks_hash_next(&probe));)
    if (ks_same_label(name->text, text)) break;
  return name;
}

ks_name *ks_recorder_name(const char *text) {
  uint64_t hash = ks_label_hash(text, 0);
  pthread_mutex_lock(&lock);
  ks_name *name = find_name(text, hash);
  if (!name) name = add_name(text, hash);
  pthread_mutex_unlock(&lock);
  return name;
}

bool ks_recorder_admits_label(const char *label) {
  pthread_mutex_lock(&lock);
  bool admits = KS_MAX(timer_count, name_count) < KS_MAX_UNFOLDED ||
                find_name(label, ks_label_hash(label, 0));
  pthread_mutex_unlock(&lock);
  return admits;
}

const char *ks_recorder_text(const char *text) {
  const ks_name *name = ks_recorder_name(text);
  return name ? name->text : NULL;
}

static const ks_route *keep_route(const ks_route *route) {
  ks_route *kept = ks_recorder_take(sizeof *kept);
  if (!kept) return NULL;
  *kept = (ks_route){ks_recorder_text(route->to_space), ks_recorder_text(route->to_label),
                     ks_recorder_text(route->from_space), ks_recorder_text(route->from_label)};
  return kept->to_space && kept->to_label && kept->from_space && kept->from_label ? kept : NULL;
}

static ks_timer *add_timer(ks_timer *parent, ks_kind kind, const char *label,
                           const ks_route *route) {
  if (timer_count == KS_MAX_TIMERS || (parent && parent->depth == KS_MAX_DEPTH)) return NULL;
  ks_name *name = ks_recorder_name(label);
  if (!name || (route && !(route = keep_route(route)))) return NULL;
  // Whole cache lines, so that no two threads write to the same one.
  ks_timer *timer = take((ks_timer_size() + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE, CACHE_LINE);
  if (!timer) return NULL;
  timer->label = name->text;
  timer->name = name;
  timer->route = route;
  timer->parent = parent;
  timer->kind = kind;
  timer->part = ks_part_within(parent ? parent->part : KS_PART_HOST, kind);
  timer->number = timer_count++;
  timer->salt = (uint32_t)ks_hash_mix(timer->number, 0) % KS_GUESSES;
  timer->depth = parent ? parent->depth + 1 : 0;
  KS_SET(timer->shortest, UINT64_MAX);
  timer->next_sampled_call = ks_recorder.site_sampler.frame ? 0 : UINT64_MAX;
  KS_RECORD_ITEM(timers, timer);
  return timer;
}

ks_timer *ks_recorder_timer(ks_timer *parent, ks_kind kind, const char *label,
                            const ks_route *route) {
  pthread_mutex_lock(&lock);
  ks_timer *timer = add_timer(parent, kind, label, route);
  pthread_mutex_unlock(&lock);
  return timer;
}

static ks_pair *pair_for(ks_list *list, const char *key) {
  uint64_t hash = ks_hash_mix((uintptr_t)list, (uintptr_t)key);
  ks_pair *pair;
  for (ks_probe probe = ks_hash_probe(&pairs, hash); (pair = ks_hash_next(&probe));)
    if (pair->key == key) return pair;
  pair = ks_recorder_take(sizeof *pair);
  if (!pair || !ks_hash_add(&pairs, hash, pair)) return NULL;
  pair->key = key;
  return pair;
}

static void set_pair(ks_list *list, const char *key, const char *value) {
  pthread_mutex_lock(&lock);
  key = ks_recorder_text(key);
  value = ks_recorder_text(value);
  ks_pair *pair = key && value ? pair_for(list, key) : NULL;
  if (!pair)
    ks_recorder_drop();
  else if (!atomic_exchange(&pair->value, value))
    publish(list, &pair->link);
  pthread_mutex_unlock(&lock);
}

void ks_recorder_set_metadata(const char *key, const char *value) {
  set_pair(&ks_recorder.header->metadata, key, value);
}

void ks_recorder_declare(const char *key, const char *value) {
  if (strcmp(key, "Kokkos Version") == 0)
    KS_SET(ks_recorder.has_shifted_backends, strcmp(value, "3.6.0") == 0);
  ks_recorder_set_metadata(key, value);
  KS_NOTIFY(metadata, key, value);
}

void ks_recorder_set_option(const char *name, const char *value) {
  set_pair(&ks_recorder.header->settings, name, value);
}

void ks_recorder_set_origin(const char *key, const char *value) {
  set_pair(&ks_recorder.header->origin_facts, key, value);
}

static ks_warning_count *find_warning(ks_warning_id id, const char *name) {
  KS_EACH_RECORDED (ks_warning_count, warning, warnings)
    if (warning->id == id && ks_same_label(warning->name, name)) return warning;
  return NULL;
}

ks_warning_count *ks_recorder_new_warning(ks_warning_id id, const char *name) {
  ks_warning_count *warning = ks_recorder_take(sizeof *warning);
  if (!warning) return NULL;
  warning->id = id;
  warning->name = ks_recorder_text(name);
  if (!warning->name) return NULL;

  KS_RECORD_ITEM(warnings, warning);
  return warning;
}

void ks_recorder_warn_times(ks_warning_id id, const char *name, uint64_t count) {
  pthread_mutex_lock(&lock);
  ks_warning_count *warning = find_warning(id, name);
  if (!warning && warning_count >= KS_MAX_WARNINGS) warning = find_warning(id, name = "");
  if (!warning && (warning = ks_recorder_new_warning(id, name))) warning_count++;
  if (warning) KS_ADD(warning->count, count);
  pthread_mutex_unlock(&lock);
}

static ks_thread *add_thread(void) {
  ks_timer *root = add_timer(NULL, KS_OTHER, "", NULL);
  ks_thread *thread = root ? calloc(1, sizeof *thread) : NULL;
  if (!thread) return NULL;
  thread->top = root;
  thread->has_listeners = ks_recorder.listener_count > 0;
  thread->is_untied = ks_recorder.is_untied;
  if (!all_threads) KS_SET(ks_recorder.header->main_root, root);
  thread->next = all_threads;
  return all_threads = thread;
}

static ks_thread *claim_thread(void) {
  pthread_mutex_lock(&lock);
  ks_thread *thread = spare_threads ? spare_threads : add_thread();
  if (thread) {
    spare_threads = thread->next_spare;
    KS_ADD(ks_recorder.header->threads, 1);
  }
  pthread_mutex_unlock(&lock);
  if (thread && has_thread_exit_key) pthread_setspecific(thread_exit_key, thread);
  if (!thread) ks_recorder_drop();
  return thread;
}

ks_thread *ks_recorder_thread(void) {
  if (!ks_this_thread) ks_this_thread = claim_thread();
  ks_hot_thread = ks_this_thread && KS_GET(ks_recorder.plain) ? ks_this_thread : &idle_thread;
  return ks_this_thread;
}

ks_thread *ks_recorder_active_thread(void) {
  if (!KS_LIKELY(KS_ACQUIRE(ks_recorder.active))) return NULL;
  ks_thread *thread = ks_this_thread;
  bool is_up_to_date = thread && (ks_hot_thread == thread) == KS_GET(ks_recorder.plain);
  return KS_LIKELY(is_up_to_date) ? thread : ks_recorder_thread();
}

ks_thread *ks_recorder_threads(void) {
  pthread_mutex_lock(&lock);
  ks_thread *first = all_threads;
  pthread_mutex_unlock(&lock);
  return first;
}

// Timers are never freed, so a frame that has just ended does no harm.
__attribute__((no_sanitize("thread"))) const ks_timer *ks_top_of(const ks_thread *thread) {
  const ks_timer *top = __atomic_load_n(&thread->top, __ATOMIC_ACQUIRE);
  while (top->is_transient && top->parent) top = top->parent;
  return top;
}

// The next new thread inherits the tree, so a program with a thread per task does not grow it.
static void retire_thread(void *exiting) {
  ks_thread *thread = exiting;
  if (!KS_ACQUIRE(ks_recorder.active)) return;
  ks_untied_lock(thread);
  bool is_awaited =
      ks_recorder.is_untied && thread->top->parent; // another thread may end its frames
  ks_untied_unlock(thread);
  if (is_awaited) return;
  ks_own_work++;
  ks_frames_close_all(thread);
  ks_own_work--;
  thread->stack_end = 0;
  ks_this_thread = NULL;
  ks_hot_thread = &idle_thread;
  pthread_mutex_lock(&lock);
  thread->next_spare = spare_threads;
  spare_threads = thread;
  pthread_mutex_unlock(&lock);
}

bool ks_recorder_open(ks_recorder_setup setup, ks_error *error) {
  if (!ks_arena_open(&arena, setup.path, KS_ARENA_LIMIT, error)) return false;
  ks_recorder.is_untied = setup.is_untied;
  ks_recorder.on_first_sight = setup.on_first_sight;
  ks_arena_header *header = ks_recorder.header = ks_recorder_take(sizeof *header);
  header->base = (uintptr_t)arena.base;
  header->pid = getpid();
  header->cores = (int32_t)sysconf(_SC_NPROCESSORS_ONLN);
  header->node_memory = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
  header->origin = setup.origin;
  header->program = ks_recorder_text(setup.program);
  KS_SET(header->world_size, 1);
  KS_PUBLISH(header->magic, KS_ARENA_MAGIC);
  has_thread_exit_key = pthread_key_create(&thread_exit_key, retire_thread) == 0;
  return true;
}

bool ks_recorder_listen(ks_listener listener, ks_error *error) {
  if (ks_recorder.listener_count == KS_MAX_LISTENERS)
    return KS_FAIL(error, "more than %d tools listen", KS_MAX_LISTENERS);
  ks_recorder.listeners[ks_recorder.listener_count] = listener;
  ks_recorder.listener_count++;
  ks_recorder.has_ungoverned_listener |= listener.place > 0;
  return true;
}

void ks_recorder_select(ks_selector selector) {
  size_t at = ks_recorder.selector_count++;
  for (; at > 0 && ks_recorder.selectors[at - 1].place > selector.place; at--)
    ks_recorder.selectors[at] = ks_recorder.selectors[at - 1];
  ks_recorder.selectors[at] = selector;
}

void ks_recorder_sample_sites(ks_site_sampler sampler) { ks_recorder.site_sampler = sampler; }

size_t ks_recorder_listener_count(void) { return ks_recorder.listener_count; }
size_t ks_recorder_selector_count(void) { return ks_recorder.selector_count; }
bool ks_recorder_is_active(void) { return KS_ACQUIRE(ks_recorder.active); }

void ks_recorder_activate(bool keeps_tree) {
  ks_recorder.keeps_no_tree = !keeps_tree;
  KS_PUBLISH(ks_recorder.active, true);
  bool plain = ks_clock_has_counter && !ks_recorder.keeps_no_tree && !ks_recorder.is_untied &&
               !KS_GET(ks_recorder.barrier);
  for (size_t i = 0; i < ks_recorder.selector_count; i++)
    plain &= ks_recorder.selectors[i].is_constant;
  for (size_t i = 0; i < ks_recorder.listener_count; i++)
    plain &= ks_recorder.listeners[i].is_light;
  KS_SET(ks_recorder.plain, plain);
}

// Other threads leave the hot path at their next failed guess, as for any device id new to them.
static void leave_hot_path(void) {
  KS_SET(ks_recorder.plain, false);
  ks_hot_thread = &idle_thread;
}

void ks_recorder_deactivate(void) {
  leave_hot_path();
  KS_SET(ks_recorder.active, false);
}

void ks_recorder_set_barrier(void (*barrier)(ks_edge edge, const ks_event *event)) {
  KS_PUBLISH(ks_recorder.barrier, barrier);
  leave_hot_path();
}
