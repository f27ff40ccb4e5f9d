// likwid: kernels and regions as LIKWID's markers, on each thread of the OpenMP team.
#include "analysis/names.h"
#include "base/buffer.h"
#include "base/intern.h"
#include "base/library.h"
#include "base/spelling.h"
#include "connectors/connector.h"
#include "record/recorder.h"
#include "toolkit/tool.h"

#include <ctype.h>
#include <pthread.h>
#include <unistd.h>

enum { LONGEST_NAME = 64 }; // with the kind and a hash, within LIKWID's 100 characters

static struct {
  void (*init)(void), (*thread_init)(void), (*close)(void);
  int (*start)(const char *tag), (*stop)(const char *tag);
} likwid;

// The program's own runtime. LLVM's and Intel's have GCC's entry point too.
static struct {
  void (*parallel)(void (*body)(void *), void *argument, unsigned threads, unsigned flags);
  int (*level)(void), (*most_threads)(void);
} openmp;

static pthread_t main_thread;
static pid_t owner;
static _Atomic bool is_open, has_complained;

// Kept in a timer's note.
typedef struct {
  const ks_timer *timer;
  const char *tag;
  int threads; // on which it is running now
} marker;

// LIKWID's files take blanks and commas for separators. A hash keeps altered labels apart.
static void make_tag(void *argument) {
  marker *made = argument;
  const char *label = ks_intern(made->timer->label);
  const char *shown = ks_name_alone(made->timer->kind, label, false);
  ks_buffer safe = {0};
  for (; *shown && safe.size < LONGEST_NAME; shown++)
    ks_put_bytes(&safe, isalnum((unsigned char)*shown) || *shown == '.' ? shown : "_", 1);
  if (strcmp(ks_buffer_text(&safe), label) != 0)
    ks_printf(&safe, ".%08x", (unsigned)ks_hash_text(label, 0));
  made->tag = ks_format("%s.%s", ks_kind_name(made->timer->kind), ks_buffer_intern(&safe));
}

static marker *marker_for(const ks_timer *timer) {
  marker *made = ks_recorder_take(sizeof *made);
  if (!made) return NULL;
  *made = (marker){.timer = timer};
  // LIKWID cannot start a marker twice, so a recursive call counts towards the outermost.
  for (const ks_timer *outer = timer->parent; outer; outer = outer->parent)
    if (outer->kind == timer->kind && strcmp(outer->label, timer->label) == 0) return made;
  ks_guarded(make_tag, made);
  return made;
}

static void start_here(void *tag) {
  static _Thread_local bool is_known;
  if (!is_known) likwid.thread_init();
  is_known = true;
  if (likwid.start(tag) < 0 && !atomic_exchange(&has_complained, true))
    ks_say("LIKWID refused the marker %s; likwid-perfctr -C must name a CPU for each thread",
           (const char *)tag);
}

static void stop_here(void *tag) { likwid.stop(tag); }

// A team is safe where Kokkos is about to fork its own: on the main thread, outside any other.
static bool may_fork(void) {
  return openmp.parallel && pthread_equal(pthread_self(), main_thread) && openmp.level() == 0;
}

static void on_threads(void (*body)(void *), const marker *mark) {
  if (mark->threads > 1 && may_fork())
    openmp.parallel(body, (void *)mark->tag, (unsigned)mark->threads, 0);
  else
    body((void *)mark->tag);
}

static void begin(void *context, const ks_event *event, uint64_t *note) {
  bool is_region = event->timer->kind == KS_REGION;
  if (!is_region && !ks_is_kernel(event->timer->kind)) return;
  if (!*note) *note = (uintptr_t)marker_for(event->timer);
  marker *mark = (marker *)*note;
  if (!mark || !mark->tag || !KS_GET(is_open)) return;
  bool has_workers = is_region || ks_timer_backend(event->timer) == KS_OPENMP;
  mark->threads = has_workers && may_fork() ? openmp.most_threads() : 1;
  on_threads(start_here, mark);
}

static void end(void *context, const ks_event *event, uint64_t *note) {
  marker *mark = (marker *)*note;
  if (!mark || !mark->threads) return;
  if (KS_GET(is_open)) on_threads(stop_here, mark);
  mark->threads = 0;
}

static void find_openmp(void) {
  openmp.level = ks_program_symbol("omp_get_level");
  openmp.most_threads = ks_program_symbol("omp_get_max_threads");
  if (openmp.level && openmp.most_threads) openmp.parallel = ks_program_symbol("GOMP_parallel");
}

static bool open_likwid(ks_error *error) {
  const char *files[] = {"liblikwid.so.5", "liblikwid.so", NULL};
  ks_library library;
  if (!ks_library_open(&library, "likwid_markerInit", files, error))
    return KS_FAIL(error, "%s; install LIKWID and run under likwid-perfctr -m", error->text);
  likwid.init = ks_library_symbol(library, "likwid_markerInit");
  likwid.thread_init = ks_library_symbol(library, "likwid_markerThreadInit");
  likwid.start = ks_library_symbol(library, "likwid_markerStartRegion");
  likwid.stop = ks_library_symbol(library, "likwid_markerStopRegion");
  likwid.close = ks_library_symbol(library, "likwid_markerClose");
  return (likwid.thread_init && likwid.start && likwid.stop && likwid.close) ||
         KS_FAIL(error, "this LIKWID lacks some of the calls of its marker interface");
}

static void stop(void) {
  if (getpid() == owner && atomic_exchange(&is_open, false)) likwid.close();
}

static bool start(const ks_options *options, ks_error *error) {
  if (!open_likwid(error)) return false;
  if (!getenv("LIKWID_FILEPATH"))
    return KS_FAIL(error, "start the job with likwid-perfctr -m -C CPUS -g GROUP");
  if (!ks_connector_listen((ks_listener){.begin = begin, .end = end}, KS_FENCED_BY_DEFAULT, error))
    return false;
  // The openmp tool would record our teams, from inside the event that we are being told.
  if (!ks_list_has(options->tools, "openmp"))
    find_openmp();
  else if (ks_is_first_rank())
    ks_say("together with openmp, likwid marks only the thread that launches a kernel");
  main_thread = pthread_self();
  owner = getpid();
  likwid.init();
  KS_SET(is_open, true);
  atexit(stop); // without Kokkos::finalize, a tool stops only after LIKWID's destructors
  return true;
}

const ks_tool ks_tool_likwid = {
    .name = "likwid",
    .summary = "Marks kernels and regions for likwid-perfctr -m, on all OpenMP threads.",
    .start = start,
    .stop = stop,
};
