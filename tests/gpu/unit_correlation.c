#include "unit.h"

#include "gpu/busy.h"
#include "gpu/correlation.h"
#include "profile/snapshot.h"
#include "record/frames.h"

#include <stdlib.h>

static ks_thread *thread;
static uint64_t next_id = UINT32_MAX - 5; // the ids outgrow 32 bits early in the tests

static void enter_region(const char *label) {
  ks_error error;
  if (!thread) {
    assert_true(ks_recorder_open(
        (ks_recorder_setup){.program = "unit", .origin = ks_clock_moment()}, &error));
    thread = ks_recorder_thread();
  }
  ks_frames_close_all(thread);
  ks_frame_begin(thread, KS_REGION, label, 0);
}

static uint64_t launch_as(const char *label, uint64_t id) {
  uint64_t frame = label ? ks_frame_begin(thread, KS_FOR, label, KS_CUDA << 24) : 0;
  ks_device_launch(thread->top, id, true);
  ks_frame_end(thread, frame);
  return id;
}

static uint64_t launch(const char *label) { return launch_as(label, next_id += 3); }

static void finish(uint64_t id, uint64_t start, uint64_t nanoseconds) {
  ks_device_record(
      &(ks_device_work){id, 0, KS_GPU_KERNEL, "symbol", start, start + nanoseconds, 0, 0});
}

// Of the node with this name under a parent with that one.
static long device_nanoseconds(const char *parent, const char *name) {
  ks_profile profile = ks_snapshot(ks_own_arena(), 0);
  long found = -1;
  KS_EACH (node, profile.nodes) {
    const char *above = node->parent == KS_NO_NODE ? "" : profile.nodes.at[node->parent].name;
    if (strcmp(node->name, name) == 0 && strcmp(above, parent) == 0)
      found = (long)(node->is.device_time * 1e9 + 0.25);
  }
  ks_profile_free(&profile);
  return found;
}

TEST(work_finds_its_frame_in_any_order_and_rolls_up) {
  enter_region("step");
  uint64_t a = launch("a"), b = launch("b"), late = next_id += 3, c = launch("a");
  launch_as("b", late);
  uint64_t outside = launch(NULL);
  enter_region("next");
  assert_int_equal(ks_device_awaited(), 5);
  finish(outside, 1000, 10000);
  finish(c, 1000, 100);
  finish(b, 1000, 10);
  finish(late, 1000, 1000);
  finish(a, 1000, 1);
  assert_int_equal(device_nanoseconds("step", "a"), 101);
  assert_int_equal(device_nanoseconds("step", "b"), 1010);
  assert_int_equal(device_nanoseconds("step", "symbol"), 10000);
  assert_int_equal(device_nanoseconds("", "step"), 11111);
  assert_int_equal(device_nanoseconds("", "next"), 0);
  assert_int_equal(ks_device_awaited(), 0);
  assert_int_equal(KS_GET(ks_recorder_devices()->busy_nanoseconds), 10000);
}

TEST(work_from_a_host_kernel_is_a_child) {
  enter_region("mixed");
  ks_frame_begin(thread, KS_FOR, "on host", KS_OPENMP << 24);
  finish(launch(NULL), 1000, 7);
  assert_int_equal(device_nanoseconds("on host", "symbol"), 7);
}

static bool refuse_one(ks_name *name) { return strcmp(name->text, "refused") != 0; }

TEST(work_of_a_filtered_kernel_stays_with_its_region_even_through_a_call) {
  enter_region("filtered");
  ks_recorder_select((ks_selector){.selects = refuse_one});
  ks_frame_begin(thread, KS_FOR, "refused", KS_CUDA << 24);
  ks_frame_begin(thread, KS_API, "cudaLaunchKernel", 0);
  finish(launch(NULL), 1000, 7);
  assert_int_equal(device_nanoseconds("", "filtered"), 7);
  assert_int_equal(device_nanoseconds("cudaLaunchKernel", "symbol"), -1);
}

TEST(a_graph_has_much_work_under_one_launch) {
  enter_region("graph");
  uint64_t id = launch(NULL);
  for (int i = 0; i < 3; i++) finish(id, 1000, 7);
  assert_int_equal(device_nanoseconds("graph", "symbol"), 21);
  assert_int_equal(ks_device_awaited(), 0);
}

TEST(unfinished_work_stays_unresolved_and_a_failed_launch_does_not) {
  enter_region("cut short");
  uint64_t unfinished = launch("k");
  ks_device_launch_failed(launch("k"));
  finish(unfinished, 0, 0);
  assert_int_equal(ks_device_awaited(), 1);
  finish(unfinished, 1000, 5);
}

TEST(work_whose_launch_was_forgotten_is_kept_at_the_top_and_memory_stays_flat) {
  enter_region("long");
  uint64_t forgotten = launch("slow");
  size_t size_before = ks_own_arena().size;
  for (uint64_t i = 0; i < 2 * KS_REMEMBERED_LAUNCHES; i++)
    finish(launch("fast"), 100000 + 4 * i, 2);
  finish(forgotten, 1000, 9);
  assert_int_equal(device_nanoseconds("long", "fast"), 4 * KS_REMEMBERED_LAUNCHES);
  assert_int_equal(device_nanoseconds("", "symbol"), 9);
  assert_int_equal(ks_own_arena().size, size_before);
}

TEST(busy_time_is_the_union_of_the_work) {
  enum { LENGTH = 5000 };
  bool covered[LENGTH] = {0};
  ks_busy *busy = calloc(1, sizeof *busy);
  for (uint64_t i = 0; i < 1000; i++) {
    uint64_t start = ks_hash_mix(i, 1) % (LENGTH - 20), end = start + ks_hash_mix(i, 2) % 20,
             fresh = 0;
    for (uint64_t at = start; at < end; covered[at++] = true) fresh += !covered[at];
    assert_int_equal(ks_busy_add(busy, (ks_span){start, end}), fresh);
  }
  free(busy);
}

RUN_TESTS(T(work_finds_its_frame_in_any_order_and_rolls_up), T(work_from_a_host_kernel_is_a_child),
          T(work_of_a_filtered_kernel_stays_with_its_region_even_through_a_call),
          T(a_graph_has_much_work_under_one_launch),
          T(unfinished_work_stays_unresolved_and_a_failed_launch_does_not),
          T(work_whose_launch_was_forgotten_is_kept_at_the_top_and_memory_stays_flat),
          T(busy_time_is_the_union_of_the_work))
