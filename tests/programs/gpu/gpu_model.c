// Plays Kokkos and a GPU like an H100, through the scripted back end. Usage: gpu_model SCENE
// [NUMBER...] A record ends when the host next looks, so that a busy machine adds no gap of its
// own.
#include "scripted.h"

#include "../stacks/burn.h"
#include "base/kokkos.h"
#include "catalog/gpu_words.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CUDA = KS_CUDA << KS_BACKEND_SHIFT, ROUNDS = 40, MICROSECOND = 1000 };

static const ks_gpu_device device = {"Model GPU",
                                     .bandwidth = 3e12,
                                     .fp64 = 30e12,
                                     .fp32 = 60e12,
                                     .link = 64e9,
                                     .multiprocessors = 132,
                                     .warp_size = 32,
                                     .most_warps = 64,
                                     .most_blocks = 32,
                                     .registers = 65536,
                                     .partitions = 4,
                                     .register_unit = 256,
                                     .most_thread_registers = 255,
                                     .shared_bytes = 233472,
                                     .shared_unit = 128,
                                     .shared_reserve = 1024};

static const ks_gpu_client *client;
static ks_kernel_shape shape = {.blocks = 1e5, .threads_per_block = 128, .registers = 32};
static double numbers[5];
static uint64_t next_id = 1, frame;

static uint64_t now(void) { return ks_clock_nanoseconds(); }
static void fence(uint32_t unused) {}
static void pass(uint64_t microseconds) {
  for (uint64_t end = now() + microseconds * MICROSECOND; now() < end;) continue;
}

static uint64_t launch(const char *label) {
  kokkosp_begin_parallel_for(label, CUDA, &frame);
  client->launch(next_id, true);
  kokkosp_end_parallel_for(frame);
  return next_id++;
}

static void record(uint64_t id, const char *symbol, uint64_t start, uint64_t end) {
  client->work(&(ks_device_work){id, 0, KS_GPU_KERNEL, symbol, start, .end = end}, &shape);
}

static void run(const char *label, uint64_t microseconds) {
  uint64_t start = now(), id = launch(label);
  usleep(microseconds);
  record(id, "_Z6kernelv", start, now());
}

static uint64_t begin_copy(uint64_t bytes) {
  kokkosp_begin_deep_copy((ks_space_handle){"Host"}, "mirror", NULL, (ks_space_handle){"Cuda"},
                          "field", NULL, bytes);
  return next_id++;
}

static void record_copy(uint64_t id, uint64_t start, uint64_t end, uint64_t bytes,
                        const char *memory) {
  client->host_copy(
      &(ks_device_work){id, 0, KS_GPU_COPY, "Memcpy DtoH", start, end, .bytes = bytes}, memory);
}

static uint64_t model_clock, timed;

// Returns the length, and gives the operation a record if kscope wants one.
static uint64_t offer(uint64_t id, ks_kind kind, uint64_t size, uint64_t length) {
  uint64_t start = model_clock = KS_MAX(model_clock, now());
  model_clock += length;
  while (now() < model_clock) continue;
  if (!client->offer(&(ks_gpu_operation){id, kind, 1, size})) return length;
  timed++;
  shape.blocks = (double)size;
  if (kind == KS_GPU_COPY)
    record_copy(id, start, start + length, size, KS_PAGEABLE);
  else
    record(id, "_Z6kernelv", start, start + length);
  return length;
}

static uint64_t offer_kernel(const char *label, uint64_t blocks, uint64_t length) {
  kokkosp_begin_parallel_for(label, CUDA, &frame);
  offer(next_id++, KS_GPU_KERNEL, blocks, length);
  kokkosp_end_parallel_for(frame);
  return length;
}

// Prints the true totals in nanoseconds, the bytes, and how many operations had a record.
static void bursts(void) {
  enum { STEPS = 30000 };
  uint64_t growing = 0, levels = 0, wild = 0, copying = 0, bytes = 0;
  for (uint64_t step = 0; step < STEPS; step++) {
    uint64_t noise = ks_hash_mix(ks_hash_mix(step, 1), 2), size = 8 + step % 3;
    growing += offer_kernel("growing", 500, 1000 + step / 10 + noise % 200);
    levels += step % 997 ? offer_kernel("levels", 4, 1000) : offer_kernel("levels", 9000, 900000);
    if (step % 10 == 0) wild += offer_kernel("wild", 500, 1000 + noise % 50 * (noise % 50) * 10);
    copying += offer(begin_copy(size), KS_GPU_COPY, size, 1500 + noise % 100);
    kokkosp_end_deep_copy();
    bytes += size;
  }
  printf("%ju %ju %ju %ju %ju %ju\n", (uintmax_t)growing, (uintmax_t)levels, (uintmax_t)wild,
         (uintmax_t)copying, (uintmax_t)bytes, (uintmax_t)timed);
}

static void shaped(void) {
  shape =
      (ks_kernel_shape){numbers[0], numbers[1], numbers[2], numbers[3], .local_bytes = numbers[4]};
  for (int i = 0; i < ROUNDS; i++) run("work", 1000);
}

static void symbols(void) {
  static const char *const kernels[][2] = {
      {"top, [1]", "_ZN6Kokkos4Impl20cuda_parallel_launchINS0_11ParallelForI6UpdateI3TopEEEEvT_"},
      {"other", "_ZN6Kokkos4Impl20cuda_parallel_launchINS0_11ParallelForI6UpdateI5OtherEEEEvT_"}};
  uint64_t start = now();
  record(launch(kernels[0][0]), kernels[0][1], start, start + 2000);
  record(launch(kernels[1][0]), kernels[numbers[0] == 0][1], start + 2000, start + 3000);
}

static void copies(void) {
  const double rate = numbers[0];
  for (int i = 0; i < numbers[2]; i++) {
    uint64_t start = now(), id = begin_copy(1 << 20);
    client->launch(id, false);
    usleep(40000 / (useconds_t)numbers[2]);
    uint64_t end = now();
    record_copy(id, start, end, (uint64_t)(rate * (double)(end - start) * 1e-9),
                numbers[1] ? KS_PINNED : KS_PAGEABLE);
    kokkosp_end_deep_copy();
  }
}

static KS_NOINLINE void slow_host_code(void) { BURN(0.003); }

static void host_code(void) {
  for (int i = 0; i < ROUNDS; i++) {
    uint64_t start = now(), id = launch("work");
    if (numbers[0]) slow_host_code(); // while the GPU works
    record(id, "_Z6kernelv", start, now());
    if (!numbers[0]) slow_host_code();
  }
}

static void allocation(void) {
  static char block;
  for (int i = 0; i < ROUNDS; i++) {
    client->allocating(next_id);
    usleep(3000);
    client->returned(next_id++, false);
    kokkosp_allocate_data((ks_space_handle){"Cuda"}, "scratch", &block, 1 << 20);
    run("work", 100);
    kokkosp_deallocate_data((ks_space_handle){"Cuda"}, "scratch", &block, 1 << 20);
  }
}

static void blocking_copy(void) {
  for (int i = 0; i < ROUNDS; i++) {
    run("work", 100);
    uint64_t id = begin_copy(8), start = now();
    client->launch(id, false);
    usleep(3000);
    client->returned(id, false);
    record_copy(id, start, start + 1000, 8, KS_PAGEABLE);
    kokkosp_end_deep_copy();
  }
}

// Each kernel starts 8 microseconds after its call. With a number, the first is a reduction to a
// scalar.
static void latency(void) {
  for (int i = 0; i < 8000; i++) {
    uint64_t start = now() + 8 * MICROSECOND, wait = 0;
    kokkosp_begin_parallel_reduce("norm", CUDA, &frame);
    client->launch(next_id, true);
    if (numbers[0]) kokkosp_begin_fence("result", CUDA, &wait);
    pass(9);
    if (numbers[0]) kokkosp_end_fence(wait);
    kokkosp_end_parallel_reduce(frame);
    record(next_id++, "_Z4normv", start, now());
    start = now() + 8 * MICROSECOND;
    uint64_t id = launch("scale");
    pass(9);
    record(id, "_Z5scalev", start, now());
  }
}

static void migrate(int kind, const char *page, uint64_t start, uint64_t amount) {
  client->migration(&(ks_gpu_migration){kind, (uintptr_t)page, start, now(), amount});
}

// With a number, the host touches the View after each kernel.
static void unified(void) {
  static char pages[2][1 << 16];
  client->expect_migrations();
  kokkosp_allocate_data((ks_space_handle){"CudaUVM"}, "field", pages[0], 1 << 15);
  kokkosp_allocate_data((ks_space_handle){"CudaUVM"}, "untouched", pages[1], 1 << 15);
  for (int i = 0; i < ROUNDS; i++) {
    uint64_t start = now(), id = launch("relax");
    usleep(1000);
    if (numbers[0] || !i) migrate(KS_GPU_FAULTS, pages[0] + 5000, start, 3);
    if (numbers[0] || !i) migrate(KS_TO_DEVICE, pages[0] + 5000, start, 4096);
    record(id, "_Z5relaxv", start, now());
    if (numbers[0]) migrate(KS_CPU_FAULTS, pages[0], now(), 1);
    if (numbers[0]) migrate(KS_TO_HOST, pages[0], now(), 4096);
  }
  kokkosp_deallocate_data((ks_space_handle){"CudaUVM"}, "field", pages[0], 1 << 15);
  kokkosp_deallocate_data((ks_space_handle){"CudaUVM"}, "untouched", pages[1], 1 << 15);
}

static _Atomic int bursts_taken;
static uint64_t burst_start;

static bool open_counters(uint32_t unused, ks_error *error) {
  snprintf(error->text, sizeof error->text, "the model says so");
  bursts_taken += numbers[0] < 0; // none to wait for
  return numbers[0] >= 0;
}

// The numbers are the shares of bandwidth, occupancy and FP64, and the sectors of a request.
static size_t take_burst(ks_counter_sample *samples, void (*running)(bool)) {
  const uint64_t interval = 4 * MICROSECOND;
  float bytes = (float)(numbers[0] * device.bandwidth * 4e-6);
  for (uint64_t i = 0; i < KS_BURST_SAMPLES; i++)
    samples[i] = (ks_counter_sample){burst_start + i * interval,
                                     burst_start + (i + 1) * interval,
                                     {[KS_BYTES_READ] = bytes / 2,
                                      [KS_BYTES_WRITTEN] = bytes / 2,
                                      [KS_SECTORS] = bytes / 256 * (float)numbers[3],
                                      [KS_REQUESTS] = bytes / 256,
                                      [KS_OCCUPIED] = (float)numbers[1],
                                      [KS_IN_FP64] = (float)numbers[2]}};
  return bursts_taken++ ? 0 : KS_BURST_SAMPLES;
}

static void close_counters(void) {}

static void counters(void) {
  static const ks_gpu_counter_source source = {open_counters, take_burst, close_counters};
  shape.blocks = numbers[4];
  uint64_t edge = (burst_start = now()) + 10 * MICROSECOND;
  uint64_t first = launch("brief"), second = launch("work");
  client->sample_counters(&source, 0);
  while (!bursts_taken) usleep(1000);
  usleep(30000);
  record(first, "_Z5briefv", burst_start, edge);
  record(second, "_Z4workv", edge, now());
}

int main(int count, char **words) {
  static const struct {
    const char *name;
    void (*play)(void);
  } scenes[] = {{"bursts", bursts},
                {"shaped", shaped},
                {"symbols", symbols},
                {"copies", copies},
                {"host-code", host_code},
                {"allocation", allocation},
                {"blocking-copy", blocking_copy},
                {"latency", latency},
                {"unified", unified},
                {"counters", counters}};
  const char *tool = getenv(SCRIPTED_GPU_TOOL);
  const scripted_gpu *gpu = tool ? dlsym(dlopen(tool, RTLD_NOW), "scripted") : NULL;
  if (!gpu || count < 2) return EXIT_FAILURE;
  for (size_t i = 0; i < KS_COUNT(numbers) && i + 2 < (size_t)count; i++)
    numbers[i] = strtod(words[i + 2], NULL);
  kokkosp_init_library(0, 20240906, 0, NULL);
  kokkosp_request_tool_settings(1, &(ks_tool_settings){0});
  kokkosp_provide_tool_programming_interface(1, (ks_tool_actions){.fence = fence});
  kokkosp_begin_fence("start", CUDA, &frame);
  kokkosp_end_fence(frame);
  client = gpu->client;
  client->device(0, &device);
  for (size_t i = 0; i < KS_COUNT(scenes); i++)
    if (strcmp(words[1], scenes[i].name) == 0) scenes[i].play();
  kokkosp_finalize_library();
}
