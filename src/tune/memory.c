#include "tune/memory.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/library.h"
#include "base/machine.h"
#include "base/path.h"
#include "base/printable.h"
#include "record/recorder.h"
#include "tune/cache_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

pthread_mutex_t ks_tuner_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static const char *cache_path; // NULL if there is to be none
static ks_cache known;

void ks_tuner_run(void (*work)(void *), void *argument) {
  ks_guarded_in_turn(&ks_tuner_lock, work, argument);
}

static const char *declared(const char *key) {
  KS_EACH_RECORDED (ks_pair, pair, metadata)
    if (strcmp(pair->key, key) == 0) return KS_ACQUIRE(pair->value);
  return "";
}

// Kokkos's own outputs are places in lists that follow its version and its number of threads.
static const char *hardware(void) {
  static const char *text;
  if (text) return text;
  int (*most_threads)(void) = ks_program_symbol("omp_get_max_threads");
  const char *gpu = ks_gpu_model();
  return text = ks_printable(ks_format("%s; %d threads; %s; Kokkos %s", ks_processor_model(),
                                       most_threads ? most_threads() : 1,
                                       *gpu ? gpu : declared("GPU architecture"),
                                       declared("Kokkos Version")));
}

static ks_cache_entry *entry_of(ks_cache *cache, const ks_context *context) {
  return ks_cache_entry_for(cache, hardware(), context->name, context->signature);
}

static bool has_answer(const ks_cache_entry *entry, const ks_search *search) {
  return entry->choice && ks_search_has_point(search, entry->answer);
}

void ks_tuner_recall(ks_context *context) {
  ks_search *search = &context->search;
  const ks_cache_entry *entry = entry_of(&known, context);
  if (search->stage == KS_SETTLED) return;
  if (has_answer(entry, search)) {
    ks_search_settle(search, entry->answer, entry->default_cost, entry->tuned_cost);
    context->has_goal = strcmp(entry->objective, "time") != 0;
    context->maximizes = strcmp(entry->objective, "most") == 0;
    context->is_saved = true;
  }
  KS_EACH (point, entry->points)
    if (ks_search_has_point(search, point->index))
      ks_search_adopt(search, point->index, point->cost, point->looks);
  ks_context_publish(context);
}

// The first answer stays, so that all ranks come to agree on it.
static void store(ks_context *context) {
  const ks_search *search = &context->search;
  ks_cache_entry *entry = entry_of(&known, context);
  if (has_answer(entry, search)) return;
  entry->choice = search->stage == KS_SETTLED ? ks_context_choice(context, search->current) : NULL;
  entry->answer = search->current->index;
  entry->default_cost = search->default_cost;
  entry->tuned_cost = search->tuned_cost;
  entry->axis_count = search->axis_count;
  entry->objective = !context->has_goal ? "time" : context->maximizes ? "most" : "least";
  entry->points.count = 0;
  KS_EACH (one, search->ranked)
    if ((*one)->looks.count)
      KS_APPEND(entry->points, (ks_cached_point){(*one)->index, (*one)->cost, (*one)->looks.count});
}

static void take_in(void *fresh) {
  ks_cache_free(&known);
  known = *(ks_cache *)fresh;
}

static void merge_searches(void *unused) {
  KS_EACH (context, *ks_all_contexts()) {
    ks_tuner_recall(*context);
    store(*context);
    (*context)->is_saved = true;
  }
}

static void set_aside(const ks_error *why) {
  const char *aside = ks_format("%s.damaged", cache_path);
  for (int number = 2; access(aside, F_OK) == 0; number++)
    aside = ks_format("%s.damaged%d", cache_path, number);
  if (rename(cache_path, aside) == 0)
    ks_say("%s; it was set aside as %s, and tuning starts afresh", why->text, ks_path_shown(aside));
}

static void give_up(const ks_error *why) {
  if (ks_is_first_rank()) ks_say("%s; what is tuned will not be remembered", why->text);
  cache_path = NULL;
}

static void load(void) {
  ks_cache fresh;
  ks_error error;
  ks_cache_outcome outcome = ks_cache_read(&fresh, cache_path, &error);
  if (outcome == KS_CACHE_DAMAGED) set_aside(&error);
  if (outcome == KS_CACHE_UNUSABLE) give_up(&error);
  ks_tuner_run(take_in, &fresh);
}

void ks_tuner_open_cache(const char *path) {
  if (ks_is_folder(path)) {
    ks_error error;
    ks_error_set(&error, "the tuning cache %s is a folder", ks_path_shown(path));
    give_up(&error);
  } else if (!ks_file_is_stream(path)) {
    cache_path = path;
    load();
  }
}

// The holder removes the file, so a lock counts only if its file is still there. -1 if it is busy;
// a file system without locks is written to regardless.
static int lock_file(const char *path, double patience) {
  for (double deadline = ks_clock_seconds() + patience;; usleep(5000)) {
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    struct stat held, named;
    if (file < 0) return -1;
    bool is_busy = fcntl(file, F_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 &&
                   (errno == EAGAIN || errno == EACCES);
    if (!is_busy && fstat(file, &held) == 0 && stat(path, &named) == 0 &&
        held.st_ino == named.st_ino)
      return file;
    close(file);
    errno = EBUSY;
    if (ks_clock_seconds() >= deadline) return -1;
  }
}

static void find_news(void *has_news) {
  KS_EACH (context, *ks_all_contexts())
    *(bool *)has_news |=
        !(*context)->is_saved && !has_answer(entry_of(&known, *context), &(*context)->search);
}

static bool has_news(void) {
  bool found = false;
  ks_tuner_run(find_news, &found);
  return found;
}

static void write_known(void *unused) {
  ks_error error;
  if (!ks_cache_write(&known, cache_path, &error)) give_up(&error);
}

// Most ranks find that another has saved the same contexts, and never wait for the lock.
void ks_tuner_share(double patience) {
  if (cache_path && has_news()) load();
  if (!cache_path || !has_news()) {
    if (cache_path) ks_tuner_run(merge_searches, NULL);
    return;
  }
  const char *lock_path = ks_format("%s.lock", cache_path);
  int lock = lock_file(lock_path, patience);
  ks_error error;
  if (lock < 0 && (errno != EBUSY || patience > 0)) {
    ks_error_set(&error, "cannot write %s: %s", ks_path_shown(cache_path), strerror(errno));
    give_up(&error);
  }
  if (lock < 0) return;
  load();
  ks_tuner_run(merge_searches, NULL);
  if (cache_path) ks_tuner_run(write_known, NULL);
  unlink(lock_path);
  close(lock);
}
