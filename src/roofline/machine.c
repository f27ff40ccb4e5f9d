#include "roofline/machine.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/machine.h"
#include "base/path.h"
#include "base/text.h"
#include "profile/ranks.h"

#include <math.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CPUS = 8192, LONGEST_FILE = 1 << 14 };
typedef cpu_set_t cpu_mask[MOST_CPUS / CPU_SETSIZE];

static ks_strings lines_of(const char *path) {
  return ks_split(ks_file_start(path, LONGEST_FILE), "\n");
}

static const char *first_line_of(const char *folder, const char *name) {
  ks_strings lines = lines_of(ks_format("%s/%s", folder, name));
  const char *first = lines.count ? lines.at[0] : "";
  free(lines.at);
  return first;
}

// Of all threads together, since OpenMP may have bound this one to a single core.
static void find_cpus(ks_machine *machine) {
  cpu_mask all = {0}, one;
  sched_getaffinity(0, sizeof all, all);
  ks_strings threads = ks_folder_list("/proc/self/task", "", "");
  KS_EACH (thread, threads)
    if (sched_getaffinity((pid_t)strtol(ks_path_name(*thread), NULL, 10), sizeof one, one) == 0)
      CPU_OR_S(sizeof all, all, all, one);
  free(threads.at);
  for (int cpu = 0; cpu < MOST_CPUS; cpu++)
    if (CPU_ISSET_S(cpu, sizeof all, all)) KS_APPEND(machine->cpus, cpu);
  if (!machine->cpus.count) KS_APPEND(machine->cpus, KS_MAX(sched_getcpu(), 0));
}

// Linux writes a set of CPUs as kscope writes one of ranks.
static size_t cpus_among(const ks_machine *machine, const char *list) {
  ks_ranks sharers = {0};
  size_t count = 0;
  if (ks_ranks_parse(&sharers, list))
    KS_EACH (span, sharers.spans)
      KS_EACH (cpu, machine->cpus) count += *cpu >= span->first && *cpu <= span->last;
  free(sharers.spans.at);
  return KS_MAX(count, 1);
}

static void find_caches_in_sysfs(ks_machine *machine) {
  const char *folder = ks_format("/sys/devices/system/cpu/cpu%d/cache", machine->cpus.at[0]);
  ks_strings caches = ks_folder_list(folder, "index", "");
  KS_EACH (cache, caches) {
    long level = strtol(first_line_of(*cache, "level"), NULL, 10);
    size_t kibibytes = strtoul(first_line_of(*cache, "size"), NULL, 10);
    if (level >= 1 && level <= KS_MOST_CACHES &&
        strcmp(first_line_of(*cache, "type"), "Instruction") != 0)
      machine->cache_shares[level - 1] =
          kibibytes * 1024 / cpus_among(machine, first_line_of(*cache, "shared_cpu_list"));
  }
  free(caches.at);
}

// Some containers hide sysfs. The C library knows sizes only, so L3 is taken to be shared by all.
static void find_caches_in_libc(ks_machine *machine) {
#ifdef _SC_LEVEL1_DCACHE_SIZE
  const long sizes[] = {sysconf(_SC_LEVEL1_DCACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE),
                        sysconf(_SC_LEVEL3_CACHE_SIZE) / (long)machine->cpus.count};
  for (size_t i = 0; i < KS_COUNT(sizes); i++) machine->cache_shares[i] = KS_MAX(sizes[i], 0);
#endif
}

static double lowest_limit(const char *root, const char *group, const char *file) {
  double lowest = INFINITY;
  for (const char *end = group + strlen(group); end;
       end = memrchr(group, '/', (size_t)(end - group))) {
    const char *folder = ks_format("%s%.*s", root, (int)(end - group), group);
    double limit = strtod(first_line_of(folder, file), NULL);
    if (limit > 0) lowest = fmin(lowest, limit);
  }
  return lowest;
}

// A batch system kills the job at its control group's limit, however much the node has left.
static double spare_memory(void) {
  const char *available = ks_proc_value_in("/proc/meminfo", "MemAvailable");
  double spare = available ? strtod(available, NULL) * 1024 : INFINITY;
  ks_strings groups = lines_of("/proc/self/cgroup");
  KS_EACH (line, groups) {
    const char *group = strchr(*line, '/');
    if (group && ks_starts_with(*line, "0::"))
      spare = fmin(spare, lowest_limit("/sys/fs/cgroup", group, "memory.max"));
    if (group && strstr(*line, ":memory:"))
      spare = fmin(spare, lowest_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
  }
  free(groups.at);
  return spare;
}

ks_machine ks_machine_here(void) {
  ks_machine machine = {.model = ks_processor_model(), .spare_memory = spare_memory()};
  find_cpus(&machine);
  find_caches_in_sysfs(&machine);
  if (!machine.cache_shares[0]) find_caches_in_libc(&machine);
  while (machine.cache_count < KS_MOST_CACHES && machine.cache_shares[machine.cache_count])
    machine.cache_count++;
  return machine;
}
