// Plays Kokkos and a GPU's runtime at once. Each argument is one step:
//   region LABEL, for DEVICE LABEL, call NAME, end     frames
//   launch ID, fail ID, dropped COUNT                  on the host
//   kernel ID START LENGTH, copy ID START LENGTH       a record, in microseconds
//   sleep MICROSECONDS, refuse
#include "scripted.h"

#include "base/kokkos.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

enum { DEEPEST = 16, COPIED_BYTES = 4096 };

static scripted_gpu *gpu;
static uint64_t origin;
static struct {
  char type;
  uint64_t id;
} frames[DEEPEST];
static size_t depth;

static void fence(uint32_t device) {}

static void begin_frame(char type, char *rest) {
  frames[depth].type = type;
  uint64_t *id = &frames[depth++].id;
  uint32_t device = type == 'f' ? (uint32_t)strtoul(rest, &rest, 10) : 0;
  if (type == 'r') kokkosp_push_profile_region(rest + 1);
  if (type == 'f') kokkosp_begin_parallel_for(rest + 1, device, id);
  if (type == 'c') *id = gpu->client->enter_call(rest + 1);
}

static void end_frame(void) {
  depth--;
  if (frames[depth].type == 'r') kokkosp_pop_profile_region();
  if (frames[depth].type == 'f') kokkosp_end_parallel_for(frames[depth].id);
  if (frames[depth].type == 'c') gpu->client->leave_call(frames[depth].id);
}

static void add_record(ks_kind kind, uint64_t id, char *rest) {
  uint64_t start = origin + 1000 * strtoull(rest, &rest, 10);
  gpu->deliver_at_next_flush((ks_device_work){.correlation = id,
                                              .kind = kind,
                                              .name = kind == KS_GPU_COPY ? "Memset" : "symbol",
                                              .start = start,
                                              .end = start + 1000 * strtoull(rest, NULL, 10),
                                              .bytes = kind == KS_GPU_COPY ? COPIED_BYTES : 0});
}

static void play(char *step) {
  char *rest = strchrnul(step, ' '), *after_number;
  uint64_t number = strtoull(rest, &after_number, 10);
#define IS(word) (strncmp(step, word, strlen(word)) == 0)
  if (IS("region") || IS("for") || IS("call"))
    begin_frame(*step, rest);
  else if (IS("end"))
    end_frame();
  else if (IS("launch"))
    gpu->client->launch(number, true);
  else if (IS("fail"))
    gpu->client->launch_failed(number);
  else if (IS("dropped"))
    gpu->client->dropped(number);
  else if (IS("kernel") || IS("copy"))
    add_record(IS("copy") ? KS_GPU_COPY : KS_GPU_KERNEL, number, after_number);
  else if (IS("sleep"))
    usleep((useconds_t)number);
  else if (IS("refuse"))
    gpu->refuses_to_start = true;
  else
    abort();
}

int main(int count, char **words) {
  const char *tool = getenv(SCRIPTED_GPU_TOOL);
  gpu = tool ? dlsym(dlopen(tool, RTLD_NOW), "scripted") : NULL;
  if (!gpu) return EXIT_FAILURE;
  kokkosp_init_library(0, 20240906, 0, NULL);
  kokkosp_request_tool_settings(1, &(ks_tool_settings){0});
  kokkosp_provide_tool_programming_interface(1, (ks_tool_actions){.fence = fence});
  origin = ks_clock_nanoseconds();
  for (int i = 1; i < count; i++) play(words[i]);
  kokkosp_finalize_library();
}
