#include "sources/placement/placement.h"

#include "base/intern.h"
#include "base/machine.h"
#include "base/text.h"
#include "job/launchers.h"
#include "record/cells.h"
#include "sources/placement/kernel_builds.h"
#include "sources/placement/node.h"
#include "sources/placement/team.h"
#include "toolkit/host.h"

#include <math.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SAMPLED_RANKS = 2048, LONGEST_SETS = 400, MOST_DEVICES = 1 << 7 };
enum { FIRST_INTERFACE_WITH_DEVICES = 20211015 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool has_started;
static _Atomic uint32_t backends_seen;
static _Atomic bool devices_seen[MOST_DEVICES];

static struct {
  pid_t leader;
  ks_node_cpus node;
  ks_cpu_quota quota;    // at the start
  ks_thread_times times; // of the leader, at the start
  ks_strings gpus;
  cpu_set_t reachable_gpus;
  bool has_unknown_gpu;
  ks_placement_cell *cell;
} own;

// A large job records some whole nodes, which each rank can tell with no message.
static bool is_sampled(const char *host) {
  uint64_t one_in = (uint64_t)(KS_MAX(ks_world_size(), 1) - 1) / SAMPLED_RANKS + 1;
  return ks_hash_mix(ks_hash_text(host, 0), 0) % one_in == 0;
}

static const char *cpus_text(const cpu_set_t *cpus) { return ks_recorder_text(ks_cpus_text(cpus)); }

static ks_placement_cell *cell_for(ks_team *team, const char *host) {
  cpu_set_t cpus;
  CPU_ZERO(&cpus);
  KS_EACH (one, team->cpus) CPU_OR(&cpus, &cpus, one);
  const char *sets = team->is_exact ? ks_cpu_sets_text(&team->cpus) : "";
  return KS_CELL(placement, .host = ks_recorder_text(host), .world_size = ks_world_size(),
                 .cpus = cpus_text(&cpus), .threads = (int64_t)team->cpus.count,
                 .thread_cpus = ks_recorder_text(strlen(sets) <= LONGEST_SETS ? sets : ""),
                 .usable_cpus = cpus_text(&own.node.usable), .node_cpus = own.node.cpus,
                 .node_cores = own.node.cores, .sibling_stride = own.node.sibling_stride,
                 .gpus = ks_recorder_text(own.has_unknown_gpu ? "" : ks_join(&own.gpus, ",")),
                 .reachable_gpus = cpus_text(&own.reachable_gpus));
}

// A cell's keys cannot change, but one with no values stays out of the profile.
static void withdraw(ks_placement_cell *cell) {
  _Atomic double *values[] = {&cell->ranks, &cell->ran, &cell->waited, &cell->quota,
                              &cell->throttled};
  for (size_t i = 0; i < KS_COUNT(values); i++) KS_SET(*values[i], 0);
}

static void record(ks_team team) {
  const char *host = ks_host_name();
  if (team.cpus.count) {
    ks_placement_cell *cell = is_sampled(host) ? cell_for(&team, host) : NULL;
    if (own.cell && own.cell != cell) withdraw(own.cell);
    own.cell = cell;
  }
  free(team.cpus.at);
  if (!own.cell) return;
  KS_SET(own.cell->ranks, 1);
  KS_SET(own.cell->quota, own.quota.cpus);
  if (team.first.ran == 0) return;
  KS_SET(own.cell->ran, team.first.ran - own.times.ran);
  KS_SET(own.cell->waited, fmax(team.first.waited - own.times.waited, team.longest_wait));
}

static int team_size(void) {
  return KS_GET(backends_seen) & 1u << KS_THREADS ? KS_ALL_BUSY_THREADS
                                                  : KS_MAX((int)KS_GET(ks_recorded()->workers), 1);
}

static void record_expected(void *unused) { record(ks_team_expected(own.leader, team_size())); }

void ks_placement_start(void) {
  ks_recorder_set_origin("launcher", ks_launcher_in_use()->name);
  own.leader = (pid_t)syscall(SYS_gettid);
  own.node = ks_node_cpus_read("");
  own.quota = ks_cpu_quota_read("");
  own.times = ks_thread_times_of(own.leader);
  record_expected(NULL);
  has_started = true;
}

static int device_number(uint32_t device) { return (device >> KS_DEVICE_SHIFT) % MOST_DEVICES; }

// SYCL serves every maker, and numbers its devices by a selector of its own if there is one.
static void note_gpu(void *device_id) {
  uint32_t device = *(const uint32_t *)device_id;
  ks_backend backend = ks_backend_of(device);
  ks_gpu_maker maker = backend == KS_CUDA ? KS_NVIDIA : backend == KS_HIP ? KS_AMD : KS_INTEL;
  const char *gpu = ks_gpu_behind(maker, device_number(device));
  if (!own.gpus.count) own.reachable_gpus = ks_reachable_gpus("", maker);
  if (gpu) KS_APPEND(own.gpus, gpu);
  own.has_unknown_gpu |= !gpu || ks_host_version() < FIRST_INTERFACE_WITH_DEVICES ||
                         (backend == KS_SYCL && getenv("ONEAPI_DEVICE_SELECTOR"));
  record_expected(NULL);
}

// Waiting could hang: the holder may be this thread, which a signal has sent to exit, or one that
// needs the loader's lock.
static void unless_busy(void (*work)(void *), void *argument) {
  if (pthread_mutex_trylock(&lock) != 0) return;
  ks_guarded(work, argument);
  pthread_mutex_unlock(&lock);
}

static void note_build(void *timer) { ks_kernel_build_record(timer); }

void ks_placement_note(const ks_timer *timer) {
  if (!has_started || !ks_is_kernel(timer->kind)) return;
  uint32_t device = KS_GET(timer->device);
  ks_backend backend = ks_backend_of(device);
  if (!(atomic_fetch_or(&backends_seen, 1u << backend) & 1u << backend) && backend == KS_OPENMP)
    ks_guarded_in_turn(&lock, record_expected, NULL);
  if ((backend == KS_CUDA || backend == KS_HIP || backend == KS_SYCL) &&
      !atomic_exchange(&devices_seen[device_number(device)], true))
    ks_guarded_in_turn(&lock, note_gpu, &device);
  if (ks_is_first_rank() && ks_kernel_build_is_wanted()) unless_busy(note_build, (void *)timer);
}

static void record_measured(void *unused) {
  record(ks_team_measured(own.leader, team_size()));
  if (own.cell && own.quota.cpus > 0)
    KS_SET(own.cell->throttled, fmax(ks_cpu_quota_read("").throttled - own.quota.throttled, 0));
}

void ks_placement_flush(void) {
  if (has_started) unless_busy(record_measured, NULL);
}
