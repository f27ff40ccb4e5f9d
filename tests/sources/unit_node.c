// Made-up machines, for what no test machine has: cgroup version 2, hardware threads and GPUs.
#include "unit.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "sources/placement/node.h"

#include <ftw.h>
#include <stdio.h>

#define CPUS "sys/devices/system/cpu/"

static const char *root;

static void put(const char *name, const char *text) {
  const char *path = ks_format("%s/%s", root, name);
  ks_buffer content = {0};
  ks_error error;
  ks_printf(&content, "%s\n", text);
  assert_true(ks_folder_make(ks_path_folder(path), &error) &&
              ks_file_write(path, &content, &error));
  ks_buffer_free(&content);
}

static int make_root(void **state) {
  char path[] = "machine-XXXXXX";
  if (!mkdtemp(path)) return 1;
  root = ks_intern(path);
  return 0;
}

static int remove_one(const char *path, const struct stat *status, int type, struct FTW *place) {
  return remove(path);
}

static int remove_root(void **state) { return nftw(root, remove_one, 8, FTW_DEPTH | FTW_PHYS); }

TEST(version_2_gives_the_tightest_quota_and_the_nearest_cpus) {
  put(CPUS "online", "0-15");
  put("proc/self/cgroup", "0::/job/step/task");
  put("sys/fs/cgroup/cpuset.cpus.effective", "0-15");
  put("sys/fs/cgroup/job/cpu.max", "150000 100000");
  put("sys/fs/cgroup/job/cpu.stat", "usage_usec 9\nnr_throttled 4\nthrottled_usec 2500000");
  put("sys/fs/cgroup/job/step/cpu.max", "400000 100000");
  put("sys/fs/cgroup/job/step/cpuset.cpus.effective", "4-7");
  put("sys/fs/cgroup/job/step/task/cpu.max", "max 100000");
  ks_cpu_quota quota = ks_cpu_quota_read(root);
  assert_float_equal(quota.cpus, 1.5, 1e-6);
  assert_float_equal(quota.throttled, 2.5, 1e-6);
  ks_node_cpus node = ks_node_cpus_read(root);
  assert_string_equal(ks_cpus_text(&node.usable), "4-7");
}

TEST(a_container_of_version_1_has_its_quota_at_the_top) {
  put("proc/self/cgroup", "4:cpuset:/other\n3:cpu,cpuacct:/docker/abc\n0::/");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  put("sys/fs/cgroup/cpu/cpu.stat", "nr_periods 9\nthrottled_time 3000000000");
  assert_true(ks_cpu_quota_read(root).cpus == 0);
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000");
  assert_float_equal(ks_cpu_quota_read(root).cpus, 0.5, 1e-6);
  assert_float_equal(ks_cpu_quota_read(root).throttled, 3, 1e-6);
}

static void expect_cores(const char *first, const char *last, int cores, int stride) {
  put(CPUS "online", "0-7");
  put(CPUS "cpu0/topology/thread_siblings_list", first);
  put(CPUS "cpu7/topology/thread_siblings_list", last);
  ks_node_cpus node = ks_node_cpus_read(root);
  assert_int_equal(node.cores, cores);
  assert_int_equal(node.sibling_stride, stride);
}

TEST(hardware_threads_are_known_only_where_they_follow_a_rule) {
  expect_cores("0,4", "3,7", 4, 4);
  expect_cores("0-3", "4-7", 2, 1);
  expect_cores("0-1", "7", 8, 0);
  expect_cores("0,2", "5,7", 8, 0);
}

static const char *reachable(ks_gpu_maker maker) {
  cpu_set_t gpus = ks_reachable_gpus(root, maker);
  return ks_cpus_text(&gpus);
}

TEST(gpus_count_if_they_are_within_reach_and_alike) {
  const char *const files[] = {"dev/nvidia0",
                               "dev/nvidia2",
                               "dev/nvidiactl",
                               "dev/dri/renderD128",
                               "dev/dri/renderD129",
                               "sys/bus/pci/devices/0000:01/device",
                               "proc/driver/nvidia/gpus/0000:01/information",
                               "proc/driver/nvidia/gpus/0000:02/information"};
  for (size_t i = 0; i < KS_COUNT(files); i++) put(files[i], "0x2330");
  put("sys/bus/pci/devices/0000:02/device", "0x2330");
  put("sys/class/drm/renderD128/device/vendor", "0x8086");
  put("sys/class/drm/renderD129/device/vendor", "0x1002");
  put("sys/class/drm/renderD130/device/vendor", "0x1002");
  assert_string_equal(reachable(KS_NVIDIA), "0,2");
  assert_string_equal(reachable(KS_INTEL), "128");
  assert_string_equal(reachable(KS_AMD), "129");
  put("sys/bus/pci/devices/0000:02/device", "0x1cb3");
  assert_string_equal(reachable(KS_NVIDIA), "");
}

static void expect_sets(const char *text, const char *shortened) {
  ks_cpu_sets sets = ks_cpu_sets_parse(text);
  assert_string_equal(ks_cpu_sets_text(&sets), shortened);
  free(sets.at);
}

TEST(runs_of_cpu_sets_are_shortened_and_damage_gives_none) {
  expect_sets("{2,66} {9} {0,64} {1,65}", "{0,64}:3:1 {9}");
  expect_sets("{0-3}:2:0 {0-3} {1023}", "{0-3}:3:0 {1023}");
  const char *const damaged[] = {"", "{1024}", "{0} x", "{0}:9", "{1023}:2:1", "{0}:99999999999:0"};
  for (size_t i = 0; i < KS_COUNT(damaged); i++) expect_sets(damaged[i], "");
}

#define ON_MACHINE(test) cmocka_unit_test_setup_teardown(test, make_root, remove_root)
RUN_TESTS(ON_MACHINE(version_2_gives_the_tightest_quota_and_the_nearest_cpus),
          ON_MACHINE(a_container_of_version_1_has_its_quota_at_the_top),
          ON_MACHINE(hardware_threads_are_known_only_where_they_follow_a_rule),
          ON_MACHINE(gpus_count_if_they_are_within_reach_and_alike),
          T(runs_of_cpu_sets_are_shortened_and_damage_gives_none))
