// OpenACC on the host. With an argument, also the events that only a device would cause: they are
// made up, and go through the entry by which libgomp's device plug-ins report.
#include <acc_prof.h>
#include <stddef.h>

void GOMP_PLUGIN_goacc_profiling_dispatch(acc_prof_info *, acc_event_info *, acc_api_info *);

static int cells[100];

static void on_host(void) {
#pragma acc data copy(cells)
  for (int step = 0; step < 3; step++) {
#pragma acc parallel loop
    for (int i = 0; i < 100; i++) cells[i]++;
#pragma acc update self(cells)
  }
}

static void dispatch(acc_event_t type, acc_event_info what) {
  acc_prof_info where = {.event_type = type,
                         .valid_bytes = sizeof where,
                         .src_file = "a.c",
                         .func_name = "solve",
                         .line_no = 7,
                         .end_line_no = 9};
  what.event_type = type;
  GOMP_PLUGIN_goacc_profiling_dispatch(&where, &what, &(acc_api_info){0});
}

static void on_made_up_device(size_t gangs) {
  acc_event_info other = {.other_event = {.valid_bytes = sizeof other.other_event}};
  acc_event_info data = {
      .data_event = {
          .valid_bytes = sizeof data.data_event, .implicit = 1, .var_name = "x", .bytes = 400}};
  acc_event_info launch = {.launch_event = {.valid_bytes = sizeof launch.launch_event,
                                            .kernel_name = "axpy",
                                            .num_gangs = gangs,
                                            .num_workers = 2,
                                            .vector_length = 32}};
  dispatch(acc_ev_compute_construct_start, other);
  dispatch(acc_ev_alloc, data);
  dispatch(acc_ev_enqueue_upload_start, data);
  dispatch(acc_ev_enqueue_upload_end, data);
  dispatch(acc_ev_enqueue_launch_start, launch);
  dispatch(acc_ev_enqueue_launch_end, launch);
  data.data_event.valid_bytes = sizeof other.other_event; // so the name and size do not count
  dispatch(acc_ev_enqueue_download_start, data);
  dispatch(acc_ev_enqueue_download_end, data);
  dispatch(acc_ev_compute_construct_end, other);
}

int main(int count, char **words) {
  acc_init(acc_device_host);
  if (count > 1) {
    on_made_up_device(10);
    on_made_up_device(30);
  } else {
    on_host();
  }
  return 0;
}
