#include "tools/host.h"

#include "base/intern.h"
#include "base/machine.h"
#include "base/spelling.h"
#include "record/recorder.h"
#include "tools/cuda/cuda.h"
#include "tools/output.h"

#include <unistd.h>

ks_host_program ks_host;

void ks_host_fence(uint32_t device) {
  void (*fence)(uint32_t) = KS_GET(ks_host.fence_action);
  ks_cuda_hide_calls(true);
  if (fence) fence(device);
  ks_cuda_hide_calls(false);
}

bool ks_kokkos_has_finalized(void) { return KS_GET(ks_recorder.header->finalize_date) > 0; }

bool ks_variable_is_on(const char *name, bool if_unset) {
  const char *value = getenv(name);
  return value && *value ? ks_means_yes(value) : if_unset;
}

const char *ks_host_and_pid(int pid) { return ks_format("%s-%d", ks_host_name(), pid); }

const char *ks_sequence_text(void) {
  return ks_format("(sequence is %d, version: %llu)", ks_host.sequence,
                   (unsigned long long)ks_host.version);
}

void ks_announce(const char *format, ...) {
  if (!ks_is_first_rank()) return;
  ks_buffer text = {0};
  va_list arguments;
  va_start(arguments, format);
  ks_vprintf(&text, format, arguments);
  va_end(arguments);
  ks_print(STDOUT_FILENO, &text);
  ks_buffer_free(&text);
}
