// libkscope_openmp.so, which an OpenMP runtime loads from OMP_TOOL_LIBRARIES.
#include "sources/openmp/calls.h"
#include "toolkit/attach.h"

#include <omp-tools.h>

// From OpenMP 5.1 and 5.2, which older headers lack or newer ones deprecate.
enum { IMPLICIT_BARRIER = 2, FIRST_NEW_BARRIER = 8, LAST_NEW_BARRIER = 10, FIRST_NEW_LOOP = 10 };
enum { MASKED_EVENT = 21 };

static const ks_omp_calls *kscope;

static ks_omp_task *word_of(ompt_data_t *task) { return task ? (ks_omp_task *)&task->ptr : NULL; }

static void report(ks_omp_construct construct, ompt_scope_endpoint_t endpoint, ompt_data_t *task,
                   const void *address) {
  if (endpoint != ompt_scope_end) kscope->begin(construct, word_of(task), address);
  if (endpoint != ompt_scope_begin) kscope->end(construct, word_of(task));
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel,
                              unsigned most_threads, int flags, const void *address) {
  parallel->ptr =
      kscope->begin_parallel(most_threads, flags & ompt_parallel_invoker_program, address);
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags,
                            const void *address) {
  kscope->end(KS_OMP_PARALLEL, NULL);
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned threads, unsigned thread_number,
                             int flags) {
  if (endpoint == ompt_scope_begin)
    kscope->begin_implicit_task(parallel ? parallel->ptr : NULL, thread_number);
  else
    kscope->end(KS_OMP_IMPLICIT_TASK, NULL);
}

static ks_omp_construct work_construct(ompt_work_t kind) {
  switch (kind) {
    case ompt_work_loop: return KS_OMP_LOOP;
    case ompt_work_sections: return KS_OMP_SECTIONS;
    case ompt_work_single_executor: return KS_OMP_SINGLE_EXECUTOR;
    case ompt_work_single_other: return KS_OMP_SINGLE_OTHER;
    case ompt_work_distribute: return KS_OMP_DISTRIBUTE;
    case ompt_work_taskloop: return KS_OMP_TASKLOOP;
    default: return (int)kind >= FIRST_NEW_LOOP ? KS_OMP_LOOP : KS_OMP_WORKSHARE;
  }
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, uint64_t count, const void *address) {
  report(work_construct(kind), endpoint, task, address);
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                      const void *address) {
  report(KS_OMP_MASTER, endpoint, task, address);
}

static ks_omp_construct sync_construct(ompt_sync_region_t kind) {
  if (kind == ompt_sync_region_barrier_explicit) return KS_OMP_EXPLICIT_BARRIER;
  if (kind == ompt_sync_region_taskwait) return KS_OMP_TASKWAIT;
  if (kind == ompt_sync_region_taskgroup) return KS_OMP_TASKGROUP;
  int number = kind;
  bool is_implicit =
      number == IMPLICIT_BARRIER || (number >= FIRST_NEW_BARRIER && number <= LAST_NEW_BARRIER);
  return is_implicit ? KS_OMP_IMPLICIT_BARRIER : KS_OMP_OTHER_BARRIER;
}

static void on_sync(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, const void *address) {
  report(sync_construct(kind), endpoint, task, address);
}

static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, const void *address) {
  report(sync_construct(kind) + 1, endpoint, task, address);
}

static void on_reduction(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint,
                         ompt_data_t *parallel, ompt_data_t *task, const void *address) {
  report(KS_OMP_REDUCTION, endpoint, task, address);
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *address) {
  if (flags & ompt_task_explicit) kscope->create_task(word_of(task), address);
}

static void on_task_schedule(ompt_data_t *from, ompt_task_status_t status, ompt_data_t *to) {
  if (status == ompt_task_switch || status == ompt_task_yield)
    kscope->switch_task(word_of(from), word_of(to));
  else if (status == ompt_task_complete || status == ompt_task_cancel || status == ompt_task_detach)
    kscope->end(KS_OMP_EXPLICIT_TASK, word_of(from));
}

static void on_flush(ompt_data_t *thread, const void *address) { kscope->count(KS_OMP_FLUSHES); }

static void on_cancel(ompt_data_t *task, int flags, const void *address) {
  if (flags & ompt_cancel_activated) kscope->count(KS_OMP_CANCELS);
}

static int initialize(ompt_function_lookup_t look_up, int device, ompt_data_t *unused) {
  ompt_set_callback_t subscribe = (ompt_set_callback_t)look_up("ompt_set_callback");
  if (!subscribe) return 0;
  subscribe(ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin);
  subscribe(ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end);
  subscribe(ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task);
  subscribe(ompt_callback_work, (ompt_callback_t)on_work);
  subscribe((ompt_callbacks_t)MASKED_EVENT, (ompt_callback_t)on_masked);
  subscribe(ompt_callback_sync_region, (ompt_callback_t)on_sync);
  subscribe(ompt_callback_sync_region_wait, (ompt_callback_t)on_wait);
  subscribe(ompt_callback_reduction, (ompt_callback_t)on_reduction);
  subscribe(ompt_callback_task_create, (ompt_callback_t)on_task_create);
  subscribe(ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule);
  subscribe(ompt_callback_flush, (ompt_callback_t)on_flush);
  subscribe(ompt_callback_cancel, (ompt_callback_t)on_cancel);
  return 1;
}

static void finalize(ompt_data_t *unused) {}

__attribute__((visibility("default"))) ompt_start_tool_result_t *
ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {.initialize = initialize, .finalize = finalize};
  kscope = kscope_attach("openmp", sizeof *kscope);
  if (!kscope) return NULL;
  kscope->runtime_starts();
  return &tool;
}
