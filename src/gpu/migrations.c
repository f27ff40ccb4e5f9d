#include "gpu/migrations.h"

#include "base/alloc.h"
#include "gpu/recent_kernels.h"
#include "record/cells.h"

enum { MOST_VIEWS = 1 << 14, MOST_WAITING = 1 << 16, PAGE = 4096 };

typedef struct {
  const char *label;
  uint64_t start, end, born, died; // addresses, then times; zero while it lives
  bool was_going_to_device;
} view;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
// Records come late, so a View stays for a while after it is freed.
static view views[MOST_VIEWS];
static size_t view_count;
static ks_gpu_migration waiting[MOST_WAITING];
static size_t waiting_count;

static void forget_older_dead_views(void) {
  size_t kept = 0;
  for (size_t i = 0; i < view_count; i++)
    if (!views[i].died || i >= view_count / 2) views[kept++] = views[i];
  view_count = kept;
}

static void note_memory(void *unused, const ks_memory_event *event) {
  if (!strstr(event->space, "UVM") && !strstr(event->space, "Managed")) return;
  uint64_t start = (uintptr_t)event->pointer / PAGE * PAGE, now = ks_clock_nanoseconds(),
           end = (uintptr_t)event->pointer + event->bytes;
  const char *label = ks_recorder_text(event->label);
  pthread_mutex_lock(&lock);
  if (view_count == MOST_VIEWS) forget_older_dead_views();
  if (!event->is_release && view_count < MOST_VIEWS)
    views[view_count++] = (view){label, start, end, .born = now};
  for (size_t i = view_count; event->is_release && i-- > 0;)
    if (!views[i].died && views[i].end == end) {
      views[i].died = now;
      break;
    }
  pthread_mutex_unlock(&lock);
}

void ks_migrations_expect(void) {
  ks_error too_many_listen;
  ks_recent_kernels_keep();
  ks_recorder_listen((ks_listener){.memory = note_memory, .is_light = true}, &too_many_listen);
}

static bool holds(const view *one, const ks_gpu_migration *event) {
  return event->address >= one->start && event->address < one->end && event->start >= one->born &&
         (!one->died || event->start <= one->died);
}

static view *view_of(const ks_gpu_migration *event) {
  static size_t latest;
  if (latest < view_count && holds(&views[latest], event)) return &views[latest];
  for (latest = view_count; latest-- > 0;)
    if (holds(&views[latest], event)) return &views[latest];
  return NULL;
}

// A kernel waits while its faults are served, which includes the migrations that they cause. The
// host's faults have no length, so it is taken to wait all through a run of them.
static uint64_t stall_of(const ks_gpu_migration *event) {
  const uint64_t longest_step = 500000;
  static uint64_t host_until;
  if (event->kind == KS_GPU_FAULTS) host_until = 0;
  if (event->kind == KS_TO_DEVICE) return 0;
  if (event->kind == KS_GPU_FAULTS) return event->end - event->start;
  uint64_t from = event->start < host_until + longest_step ? host_until : event->start;
  host_until = KS_MAX(host_until, event->end);
  return host_until - from;
}

static void add(const ks_gpu_migration *event, const ks_timer *kernel) {
  static view unknown = {.label = ""};
  view *holder = view_of(event);
  if (!holder) holder = &unknown;
  bool is_for_gpu = event->kind == KS_TO_DEVICE || event->kind == KS_GPU_FAULTS;
  ks_gpu_migrations_cell *cell =
      KS_CELL(gpu_migrations, is_for_gpu ? kernel : NULL, .view = holder->label);
  if (!cell) return;
  _Atomic double *amounts[] = {&cell->to_device, &cell->to_host, &cell->gpu_faults,
                               &cell->cpu_faults};
  KS_ADD(*amounts[event->kind], (double)event->amount);
  KS_ADD(cell->seconds, (double)stall_of(event) * 1e-9);
  // A prefetch has no fault, and is meant.
  if (event->kind != KS_GPU_FAULTS && event->kind != KS_CPU_FAULTS) return;
  KS_ADD(cell->turns, holder->was_going_to_device != is_for_gpu);
  holder->was_going_to_device = is_for_gpu;
}

static int by_start(const void *a, const void *b) {
  const ks_gpu_migration *left = a, *right = b;
  return (left->start > right->start) - (left->start < right->start);
}

// Places at least `least` of them, whether or not their kernels have been reported.
static void place(size_t least) {
  if (!waiting_count) return;
  qsort(waiting, waiting_count, sizeof *waiting, by_start);
  size_t count, next = 0, placed = 0;
  uint64_t horizon = ks_recent_kernels_horizon();
  ks_kernel_run *runs = ks_recent_kernels_in(waiting->start, UINT64_MAX, &count);
  for (; placed < waiting_count && (placed < least || waiting[placed].start < horizon); placed++) {
    const ks_gpu_migration *event = &waiting[placed];
    while (next < count && runs[next].end < event->start) next++;
    add(event, next < count && runs[next].start <= event->end ? runs[next].timer : NULL);
  }
  free(runs);
  waiting_count -= placed;
  memmove(waiting, waiting + placed, waiting_count * sizeof *waiting);
}

void ks_migrations_note(const ks_gpu_migration *migration) {
  ks_own_work++;
  pthread_mutex_lock(&lock);
  if (waiting_count == MOST_WAITING) place(MOST_WAITING / 4);
  waiting[waiting_count++] = *migration;
  pthread_mutex_unlock(&lock);
  ks_own_work--;
}

void ks_migrations_settle(bool is_last) {
  pthread_mutex_lock(&lock);
  place(is_last ? waiting_count : 0);
  pthread_mutex_unlock(&lock);
}
