// What the header says about the process as a whole.
#include "record/state.h"

void ks_recorder_set_rank(int rank, int world_size) {
  KS_SET(ks_recorder.header->rank, rank);
  KS_SET(ks_recorder.header->world_size, world_size);
}

void ks_recorder_set_timing(ks_timing timing) { KS_SET(ks_recorder.header->timing, timing); }

bool ks_recorder_add_backend(ks_backend backend) {
  uint32_t bit = 1u << backend;
  return !(atomic_fetch_or(&ks_recorder.header->backends, bit) & bit);
}

void ks_recorder_set_workers(uint32_t count) { KS_SET(ks_recorder.header->workers, count); }

void ks_recorder_set_finalized(void) {
  KS_SET(ks_recorder.header->finalize_date, ks_clock_moment().date);
}

void ks_recorder_set_outcome(ks_outcome outcome) {
  KS_SET(ks_recorder.header->outcome_date, ks_clock_moment().date);
  KS_SET(ks_recorder.header->outcome, outcome);
}

ks_device_totals *ks_recorder_devices(void) { return &ks_recorder.header->devices; }

ks_trace_progress *ks_recorder_trace_file(void) { return &ks_recorder.header->trace; }

void ks_recorder_set_startup(double seconds) { KS_SET(ks_recorder.header->startup, seconds); }

ks_last_stack *ks_recorder_last_stack(void) { return &ks_recorder.header->last_stack; }

void ks_recorder_set_aborting(void) { KS_SET(ks_recorder.header->is_aborting, true); }
