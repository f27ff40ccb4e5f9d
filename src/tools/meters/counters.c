#include "tools/meters/counters.h"

#include "base/path.h"
#include "base/text.h"
#include "tools/meters/events.h"
#include "tools/meters/own_files.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

// A group takes one read for each thread, and is on the hardware whole or not at all. Three fit any
// processor beside the kernel's watchdog.
enum { MOST_IN_GROUP = 3, ENABLED = 1, FIRST_VALUE = 3 };

typedef KS_ARRAY(int) descriptors;

// Its slots are the time enabled, the time counted, and its members' counts.
typedef struct {
  unsigned first_slot;
  size_t count;
  ks_event_code codes[MOST_IN_GROUP];
  descriptors leaders; // by thread; -1 for one that has exited
} group;

static KS_ARRAY(pid_t) threads;
static KS_ARRAY(group) groups;

static int open_event(ks_event_code code, pid_t thread, int leader) {
  bool happens_in_kernel =
      code.type == PERF_TYPE_SOFTWARE && (code.config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                                          code.config == PERF_COUNT_SW_CONTEXT_SWITCHES);
  struct perf_event_attr attributes = {.size = sizeof attributes,
                                       .type = code.type,
                                       .config = code.config,
                                       .config1 = code.config1,
                                       .config2 = code.config2,
                                       .read_format = PERF_FORMAT_GROUP |
                                                      PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                      PERF_FORMAT_TOTAL_TIME_RUNNING,
                                       .inherit = 1,
                                       .exclude_kernel = !happens_in_kernel,
                                       .exclude_hv = 1};
  return ks_descriptor_set_aside(
      (int)syscall(SYS_perf_event_open, &attributes, thread, -1, leader, PERF_FLAG_FD_CLOEXEC));
}

static ks_warning_id lack_for(int cause) {
  if (cause == EACCES || cause == EPERM || cause == ENOSYS) return KS_WARN_METER_FORBIDDEN;
  return cause == EMFILE || cause == ENFILE ? KS_WARN_METER_TOO_MANY : KS_WARN_METER_UNSUPPORTED;
}

static ks_warning_id lack_of_hardware(void) {
  int probe =
      open_event((ks_event_code){PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, 0, 0}, 0, -1);
  if (probe >= 0) close(probe);
  if (probe >= 0) return KS_NO_WARNING;
  return errno == ENOENT || errno == EOPNOTSUPP || errno == ENODEV ? KS_WARN_METER_NO_HARDWARE
                                                                   : lack_for(errno);
}

static void list_threads(void) {
  ks_strings paths = ks_folder_list("/proc/self/task", "", "");
  KS_EACH (path, paths)
    if (*ks_path_name(*path) != '.')
      KS_APPEND(threads, (pid_t)strtol(ks_path_name(*path), NULL, 10));
  free(paths.at);
}

// Returns 0, or why the event is on no thread.
static int join(group *host, ks_event_code code) {
  descriptors opened = {0};
  int cause = 0;
  for (size_t i = 0; i < threads.count && !cause; i++) {
    int leader = host->count ? host->leaders.at[i] : -1;
    bool is_gone = host->count && leader < 0;
    int descriptor = is_gone ? -1 : open_event(code, threads.at[i], leader);
    if (descriptor < 0 && !is_gone && errno != ESRCH) cause = errno;
    KS_APPEND(opened, descriptor);
  }
  KS_EACH (descriptor, opened)
    if (cause && *descriptor >= 0) close(*descriptor);
  if (cause || host->count)
    free(opened.at);
  else
    host->leaders = opened;
  if (!cause) host->codes[host->count++] = code;
  return cause;
}

static bool is_same(ks_event_code a, ks_event_code b) {
  return a.type == b.type && a.config == b.config && a.config1 == b.config1 &&
         a.config2 == b.config2;
}

static bool find(ks_event_code code, ks_term *term) {
  KS_EACH (host, groups) {
    for (unsigned i = 0; i < host->count; i++) {
      if (!is_same(host->codes[i], code)) continue;
      term->enabled_slot = host->first_slot;
      term->slot = host->first_slot + FIRST_VALUE - ENABLED + i;
      return true;
    }
  }
  return false;
}

// Software events stay apart, since the kernel counts its clocks wrongly or late in a group.
static ks_warning_id place(ks_event_code code, ks_term *term) {
  if (find(code, term)) return KS_NO_WARNING;
  group *last = groups.count ? &groups.at[groups.count - 1] : NULL;
  bool may_share = last && last->count < MOST_IN_GROUP && code.type != PERF_TYPE_SOFTWARE &&
                   last->codes[0].type != PERF_TYPE_SOFTWARE;
  if (!may_share || join(last, code) != 0) {
    const unsigned size = FIRST_VALUE - ENABLED + MOST_IN_GROUP;
    group fresh = {0};
    int cause = ks_slot_count() + size > KS_MOST_SLOTS ? EMFILE : join(&fresh, code);
    if (cause) return lack_for(cause);
    fresh.first_slot = ks_slots_take(size);
    KS_APPEND(groups, fresh);
  }
  find(code, term);
  return KS_NO_WARNING;
}

static bool is_clock(ks_event_code code) {
  return code.type == PERF_TYPE_SOFTWARE &&
         (code.config == PERF_COUNT_SW_TASK_CLOCK || code.config == PERF_COUNT_SW_CPU_CLOCK);
}

ks_warning_id ks_counter_open(const char *event, ks_meter_column *column) {
  if (!threads.count) list_threads();
  if (!threads.count) return KS_WARN_METER_NO_PROC;
  // Starting PAPI is slow and noisy, and of no use without the hardware.
  ks_warning_id lack = ks_starts_with(event, "PAPI_") ? lack_of_hardware() : KS_NO_WARNING;
  ks_event_recipe recipe;
  double weights[KS_MOST_TERMS];
  if (lack || (lack = ks_event_look_up(event, &recipe))) return lack;
  if (!ks_event_weights(&recipe, weights)) return KS_WARN_METER_UNSUPPORTED;
  for (size_t i = 0; i < recipe.count && !lack; i++) {
    ks_event_code code = recipe.codes[i];
    column->terms[i].weight = weights[i] * (is_clock(code) ? 1e-9 : 1);
    column->unit = is_clock(code) ? "s" : "";
    lack = code.type == PERF_TYPE_SOFTWARE ? KS_NO_WARNING : lack_of_hardware();
    if (!lack) lack = place(code, &column->terms[i]);
  }
  column->term_count = recipe.count;
  return lack;
}

// A group cannot be read for the moment in which a thread that inherits it starts or exits.
static ssize_t read_group(int leader, uint64_t *words, size_t room) {
  enum { MOST_TRIES = 10000 };
  ssize_t size;
  for (int tries = 0;
       (size = syscall(SYS_read, leader, words, room)) < 0 && errno == ECHILD && tries < MOST_TRIES;
       tries++)
    sched_yield();
  return size;
}

bool ks_counters_read(uint64_t *slots) {
  KS_EACH (host, groups) {
    KS_EACH (leader, host->leaders) {
      uint64_t words[FIRST_VALUE + MOST_IN_GROUP];
      ssize_t size = *leader < 0 ? 0 : read_group(*leader, words, sizeof words);
      if (size < 0) return false;
      ks_note_own_reading((size_t)size);
      for (size_t i = ENABLED; i < (size_t)size / sizeof *words; i++)
        slots[host->first_slot + i - ENABLED] += words[i];
    }
  }
  return true;
}
