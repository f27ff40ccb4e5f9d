// libkscope_openacc.so, which an OpenACC runtime loads from ACC_PROFLIB.
#include "sources/openacc/calls.h"
#include "toolkit/attach.h"

#pragma GCC visibility push(default)
#include <acc_prof.h>
#pragma GCC visibility pop

// A runtime says how much of each structure it has filled.
#define HAS(info, field)                                                                           \
  ((info)->valid_bytes >= (const char *)(&(info)->field + 1) - (const char *)(info))

typedef enum { PLAIN, LAUNCH, DATA } payload;

typedef struct {
  const char *title;
  payload carries;
  acc_event_t end; // none for an event that takes no time
} event_traits;

static const event_traits events[acc_ev_last] = {
    [acc_ev_device_init_start] = {"OpenACC device init", PLAIN, acc_ev_device_init_end},
    [acc_ev_device_shutdown_start] = {"OpenACC device shutdown", PLAIN, acc_ev_device_shutdown_end},
    [acc_ev_enter_data_start] = {"OpenACC enter data", PLAIN, acc_ev_enter_data_end},
    [acc_ev_exit_data_start] = {"OpenACC exit data", PLAIN, acc_ev_exit_data_end},
    [acc_ev_update_start] = {"OpenACC update", PLAIN, acc_ev_update_end},
    [acc_ev_compute_construct_start] = {"OpenACC compute construct", PLAIN,
                                        acc_ev_compute_construct_end},
    [acc_ev_wait_start] = {"OpenACC wait", PLAIN, acc_ev_wait_end},
    [acc_ev_enqueue_launch_start] = {"OpenACC enqueue launch", LAUNCH, acc_ev_enqueue_launch_end},
    [acc_ev_enqueue_upload_start] = {"OpenACC enqueue data transfer (HtoD)", DATA,
                                     acc_ev_enqueue_upload_end},
    [acc_ev_enqueue_download_start] = {"OpenACC enqueue data transfer (DtoH)", DATA,
                                       acc_ev_enqueue_download_end},
    [acc_ev_create] = {"OpenACC create", DATA, acc_ev_none},
    [acc_ev_delete] = {"OpenACC delete", DATA, acc_ev_none},
    [acc_ev_alloc] = {"OpenACC alloc", DATA, acc_ev_none},
    [acc_ev_free] = {"OpenACC free", DATA, acc_ev_none},
};

static const ks_acc_calls *kscope;

static void on_start(acc_prof_info *where, acc_event_info *what, acc_api_info *api) {
  const event_traits *traits = &events[where->event_type];
  ks_acc_event event = {.title = traits->title};
  event.is_implicit = HAS(&what->other_event, implicit) && what->other_event.implicit;
  if (HAS(where, end_line_no)) {
    event.function = where->func_name;
    event.file = where->src_file;
    event.line = where->line_no;
    event.end_line = where->end_line_no;
  }
  const acc_launch_event_info *launch = &what->launch_event;
  if (traits->carries == LAUNCH && HAS(launch, vector_length)) {
    event.joint = ": ";
    event.subject = launch->kernel_name;
    kscope->count_launch(launch->num_gangs, launch->num_workers, launch->vector_length);
  }
  const acc_data_event_info *data = &what->data_event;
  if (traits->carries == DATA && HAS(data, bytes)) {
    event.joint = " ";
    event.subject = data->var_name;
    kscope->count_bytes(&event, data->bytes);
  }
  if (traits->end != acc_ev_none) kscope->begin(&event);
}

static void on_end(acc_prof_info *where, acc_event_info *what, acc_api_info *api) { kscope->end(); }

void acc_register_library(acc_prof_reg subscribe, acc_prof_reg unsubscribe,
                          acc_prof_lookup_func look_up) {
  if (kscope) return; // the library is named twice
  kscope = kscope_attach("openacc", sizeof *kscope);
  if (!kscope) return;
  for (acc_event_t type = acc_ev_none; type < acc_ev_last; type++) {
    if (events[type].title) subscribe(type, on_start, acc_reg);
    if (events[type].end != acc_ev_none) subscribe(events[type].end, on_end, acc_reg);
  }
}
