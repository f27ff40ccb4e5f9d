// Another vendor's tool. It prints what it gets under its NAME, gives ids from FIRST_ID on, and
// calls one of its own hooks as real tools do.
#include "base/kokkos.h"

#include <stdio.h>

#define SAY(...) (printf(NAME " " __VA_ARGS__), putchar('\n'), fflush(stdout))

static uint64_t next_id = FIRST_ID;

void kokkosp_init_library(int sequence, uint64_t version, uint32_t device_count, void *devices) {
  SAY("init %d", sequence);
}
void kokkosp_finalize_library(void) { SAY("finalize"); }
void kokkosp_parse_args(int count, char **words) { SAY("last argument %s", words[count - 1]); }
void kokkosp_print_help(char *program) { SAY("help"); }
void kokkosp_request_tool_settings(uint32_t count, ks_tool_settings *settings) {
  settings->requires_global_fencing = WANTS_FENCES;
}

void kokkosp_begin_parallel_for(const char *label, uint32_t device, uint64_t *id) {
  *id = next_id++;
  SAY("for %s %d", label, (int)*id);
}

void kokkosp_end_parallel_for(uint64_t id) { SAY("/for %d", (int)id); }
void kokkosp_push_profile_region(const char *label) { SAY("region %s", label); }
void kokkosp_pop_profile_region(void) { SAY("/region"); }

void kokkosp_begin_parallel_reduce(const char *label, uint32_t device, uint64_t *id) {
  kokkosp_push_profile_region(label);
}
void kokkosp_end_parallel_reduce(uint64_t id) { kokkosp_pop_profile_region(); }

void kokkosp_allocate_data(ks_space_handle space, const char *label, const void *pointer,
                           uint64_t bytes) {
  SAY("alloc %s %s %d", space.name, label, (int)bytes);
}

void kokkosp_begin_deep_copy(ks_space_handle to_space, const char *to_label, const void *to,
                             ks_space_handle from_space, const char *from_label, const void *from,
                             uint64_t bytes) {
  SAY("copy %s %s %s %s %d", to_space.name, to_label, from_space.name, from_label, (int)bytes);
}

void kokkosp_create_profile_section(const char *label, uint32_t *id) { *id = FIRST_ID + 50; }
void kokkosp_stop_profile_section(uint32_t id) { SAY("stop %d", (int)id); }
void kokkosp_destroy_profile_section(uint32_t id) { SAY("destroy %d", (int)id); }
void kokkosp_profile_event(const char *label) { SAY("mark %s", label); }
void kokkosp_dual_view_sync(const char *label, const void *pointer, bool on_device) {
  SAY("sync %s %d", label, on_device);
}
