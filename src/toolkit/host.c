#include "toolkit/host.h"

#include "base/intern.h"
#include "base/machine.h"
#include "base/spelling.h"
#include "record/recorder.h"
#include "toolkit/output.h"

#include <unistd.h>

static struct {
  int sequence, own_sequence;
  uint64_t version;
  ks_strings arguments;
  ks_preset_list presets;
  ks_moment program_start;
  ks_fence_need fence_need;
  _Atomic(void (*)(uint32_t device)) fence;
} host;
static _Thread_local bool is_fencing;

void ks_host_introduce(int own_sequence, uint64_t version) {
  host.own_sequence = KS_MAX(own_sequence, 0);
  host.version = version;
}

int ks_host_own_sequence(void) { return host.own_sequence; }
uint64_t ks_host_version(void) { return host.version; }
void ks_host_set_sequence(int sequence) { host.sequence = sequence; }
int ks_host_sequence(void) { return host.sequence; }

void ks_host_set_arguments(const ks_strings *words) {
  host.arguments.count = 0;
  KS_EACH (word, *words)
    if (*word) KS_APPEND(host.arguments, ks_intern(*word));
}

const ks_strings *ks_host_arguments(void) { return &host.arguments; }

void ks_host_add_preset(const ks_preset *preset) {
  KS_EACH (known, host.presets)
    if (*known == preset) return;
  KS_APPEND(host.presets, preset);
}

const ks_preset_list *ks_host_presets(void) { return &host.presets; }

void ks_host_note_program_start(void) { host.program_start = ks_clock_moment(); }
ks_moment ks_host_program_start(void) { return host.program_start; }

void ks_host_require_fences(ks_fence_need need) { host.fence_need = KS_MAX(host.fence_need, need); }
ks_fence_need ks_host_required_fences(void) { return host.fence_need; }

void ks_host_set_fence(void (*fence)(uint32_t device)) { KS_SET(host.fence, fence); }
bool ks_host_is_fencing(void) { return is_fencing; }

void ks_host_fence(uint32_t device) {
  void (*fence)(uint32_t) = KS_GET(host.fence);
  is_fencing = true;
  if (fence) fence(device);
  is_fencing = false;
}

bool ks_kokkos_has_finalized(void) { return KS_GET(ks_recorded()->finalize_date) > 0; }

bool ks_variable_is_on(const char *name, bool if_unset) {
  const char *value = getenv(name);
  return value && *value ? ks_means_yes(value) : if_unset;
}

const char *ks_host_and_pid(int pid) { return ks_format("%s-%d", ks_host_name(), pid); }

const char *ks_sequence_text(void) {
  return ks_format("(sequence is %d, version: %llu)", host.sequence,
                   (unsigned long long)host.version);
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
