// Threads that lack a CPU of their own, or may wander.
#include "analysis/findings/facts.h"

#include "base/intern.h"
#include "base/printable.h"
#include "base/units.h"

#include <math.h>

#define SYMPTOMS "late-rank,mpi-waiting,imbalance,slow-node,descheduled,idle-threads,short-kernels"
#define LEAST_THREADED_SHARE 0.25
enum { LONGEST_CPU_LIST = 30 };

static bool uses_openmp(const ks_host_case *one) {
  return one->profile->run.backends & 1u << KS_OPENMP;
}

static bool is_threaded(const ks_host *host) { return host->threads > host->ranks; }

static int threads_of_a_rank(const ks_host *host) {
  return (host->threads + host->ranks - 1) / host->ranks;
}

static const char *who(const ks_host *host, int threads) {
  return ks_counted(threads, is_threaded(host) ? "thread" : "rank");
}

static const char *cpus_named(const cpu_set_t *cpus) {
  return ks_format("CPU%s %s", ks_plural(CPU_COUNT(cpus)),
                   ks_text_elided(ks_cpus_text(cpus), LONGEST_CPU_LIST));
}

// The command that gives each rank room for so many threads out of `cores`, or NULL.
static const char *binding_command(const ks_host_case *one, int threads, int cores) {
  const ks_host *host = one->host;
  const ks_launcher *launcher = one->launcher;
  if (!launcher->by_cores) return NULL;
  if (threads * host->ranks <= cores)
    return ks_launcher_command(launcher->by_cores, host->ranks, threads);
  if (launcher->by_hardware_threads)
    return ks_launcher_command(launcher->by_hardware_threads, host->ranks, threads);
  int siblings = host->cpus / host->cores;
  return ks_launcher_command(launcher->by_cores, host->ranks, (threads + siblings - 1) / siblings);
}

// Binding threads alone would put those of all ranks on the same cores.
static const char *binding(const ks_host_case *one, int threads) {
  int cores = ks_usable_cores(one->host);
  const char *ranks = binding_command(one, threads, cores);
  if (!ranks && one->host->ranks > 1) ranks = "the launcher's option for binding each rank";
  if (threads == 1 || !uses_openmp(one)) return ranks;
  const char *openmp = ks_format("OMP_PROC_BIND=spread OMP_PLACES=%s",
                                 threads * one->host->ranks <= cores ? "cores" : "threads");
  return ranks ? ks_format("%s, with %s", ranks, openmp) : openmp;
}

static const char *thread_setting(const ks_host_case *one, int threads) {
  return ks_format("%s%s (%s=%d, or the program's own option)", ks_counted(threads, "thread"),
                   one->profile->ranks.count > 1 ? " a rank" : "",
                   uses_openmp(one) ? "OMP_NUM_THREADS" : "--kokkos-num-threads", threads);
}

// The longest that one of them was ready to run with no CPU, or NAN if that was not counted.
static double wait_of(const ks_host *host, const ks_crowd *crowd) {
  double longest = NAN;
  KS_EACH (rank, host->placed)
    if (ks_is_in_crowd(rank, crowd) && rank->row->ran > 0)
      longest = fmax(longest, rank->row->waited);
  return longest;
}

// Where no wait was counted, as after a crash: threads compete in kernels, and ranks all the time.
static double contested_seconds(const ks_host_case *one, const ks_crowd *crowd) {
  int ranks = 0;
  KS_EACH (rank, one->host->placed) ranks += ks_is_in_crowd(rank, crowd) ? rank->ranks : 0;
  return ranks > CPU_COUNT(&crowd->contested) ? one->profile->run.elapsed
                                              : one->host_kernel_seconds;
}

// Ranks that mostly sleep share a CPU at no cost, and a wait beyond the crowd's part is the doing
// of other programs.
static ks_finding crowd_finding(ks_host_case *one, const ks_crowd *crowd, double wait) {
  double lost = 1 - (double)crowd->places / crowd->threads;
  ks_finding found =
      ks_fact_costing(one->profile, isnan(wait) ? lost * contested_seconds(one, crowd)
                                                : fmin(wait, lost * one->profile->run.elapsed));
  if (found.share < KS_NOTABLE_SHARE) return (ks_finding){0};
  KS_EACH (rank, one->host->placed)
    if (ks_is_in_crowd(rank, crowd)) ks_blame_rank(one, rank);
  // Without the tool mpi, waiting for another rank passes for time outside kernels.
  found.explains = one->profile->ranks.count > 1 ? SYMPTOMS ",time-outside" : SYMPTOMS;
  return found;
}

static const char *wait_told(double wait) {
  return isnan(wait) ? "" : ks_format(" One waited %s for a CPU.", ks_seconds(wait).text);
}

static const char *cure_for_sharing(const ks_host_case *one) {
  const char *how = binding(one, threads_of_a_rank(one->host));
  const char *others = "Drop any taskset or numactl that narrows the CPUs.";
  return how ? ks_format("Give each its own: %s. %s", how, others) : others;
}

static ks_finding judge_sharing(ks_host_case *one) {
  const ks_host *host = one->host;
  if (host->threads > CPU_COUNT(&host->usable)) return (ks_finding){0};
  ks_crowd crowd = ks_crowd_on(host, false);
  bool on_siblings = !crowd.threads && host->threads <= ks_usable_cores(host);
  if (on_siblings) crowd = ks_crowd_on(host, true);
  if (!crowd.threads) return (ks_finding){0};
  // Threads on one core's hardware threads slow each other, but never wait.
  double wait = on_siblings ? NAN : wait_of(host, &crowd);
  ks_finding found = crowd_finding(one, &crowd, wait);
  if (!found.is_fact) return found;
  if (!isnan(wait)) found.gain = found.seconds;
  found.title = is_threaded(host) ? "Threads share a core while others idle"
                                  : "Ranks share a core while others idle";
  int idle = (on_siblings ? ks_usable_cores(host) : CPU_COUNT(&host->usable)) - crowd.taken;
  found.evidence = ks_format(
      "On %s, %s are bound to %s%s, and the job leaves %s unused.%s", ks_printable(host->name),
      who(host, crowd.threads), cpus_named(&crowd.contested),
      on_siblings ? ks_format(", the hardware threads of %s", ks_counted(crowd.places, "core"))
                  : "",
      ks_counted(idle, on_siblings ? "core" : "CPU"), wait_told(wait));
  found.cure = cure_for_sharing(one);
  return found;
}

ks_finding ks_find_shared_core(ks_names *names) {
  return ks_judge_hosts(names->profile, judge_sharing);
}

static const char *fewer_threads(const ks_host_case *one) {
  const ks_host *host = one->host;
  int cores = ks_usable_cores(host), cpus = CPU_COUNT(&host->usable);
  if (host->ranks > cpus) {
    const char *command = one->launcher->ranks_per_node;
    return ks_format("Start at most %s on a node%s%s", ks_counted(cores, "rank"),
                     is_threaded(host) ? ", with one thread each" : "",
                     command ? ks_format(" (%s)", ks_launcher_command(command, cores, 1)) : "");
  }
  int threads = KS_MAX(cores / host->ranks, 1);
  const char *how = binding(one, threads);
  return ks_format("Run %s%s", thread_setting(one, threads),
                   how ? ks_format(", and bind with %s", how) : "");
}

static ks_finding judge_oversubscription(ks_host_case *one) {
  const ks_host *host = one->host;
  int cpus = CPU_COUNT(&host->usable);
  ks_crowd crowd = host->threads > cpus ? ks_crowd_on(host, false) : (ks_crowd){0};
  if (!crowd.threads) return (ks_finding){0};
  double wait = wait_of(host, &crowd);
  ks_finding found = crowd_finding(one, &crowd, wait);
  if (!found.is_fact) return found;
  found.title = is_threaded(host) ? "More threads than cores" : "More ranks than cores";
  found.evidence =
      ks_format("On %s, %s%s have %s%s.%s", ks_printable(host->name), who(host, host->threads),
                is_threaded(host) && host->ranks > 1 ? ks_format(" of %d ranks", host->ranks) : "",
                ks_counted(cpus, "CPU"),
                cpus < host->cpus ? ks_format(" of its %d", host->cpus) : "", wait_told(wait));
  const char *more = one->launcher->allocates && host->threads <= host->cpus
                         ? binding_command(one, threads_of_a_rank(host), host->cores)
                         : NULL;
  found.cure = ks_format("%s.%s", fewer_threads(one),
                         more ? ks_format(" Or ask for more CPUs: %s.", more) : "");
  return found;
}

ks_finding ks_find_oversubscribed(ks_names *names) {
  return ks_judge_hosts(names->profile, judge_oversubscription);
}

// Threads that each have a part of the rank's CPUs, such as a socket, were bound on purpose.
static bool is_unbound(const ks_host *host, const ks_placed_rank *rank) {
  cpu_set_t cores = ks_cores_of(host, &rank->all_cpus);
  KS_EACH (cpus, rank->cpus)
    if (!CPU_EQUAL(cpus, &rank->all_cpus)) return false;
  return rank->cpus.count > 1 && *rank->row->thread_cpus && CPU_COUNT(&cores) > 1;
}

// No fact tells what this costs, so it has no seconds and comes last.
static ks_finding judge_binding(ks_host_case *one) {
  const ks_host *host = one->host;
  if (!uses_openmp(one) ||
      ks_fact_costing(one->profile, one->host_kernel_seconds).share < LEAST_THREADED_SHARE ||
      ks_crowd_on(host, false).threads)
    return (ks_finding){0};
  ks_finding found = ks_fact_costing(one->profile, 0);
  KS_EACH (rank, host->placed) {
    if (!is_unbound(host, rank)) continue;
    ks_blame_rank(one, rank);
    if (found.title) continue;
    found.title = "Threads are not bound";
    found.evidence =
        ks_format("On %s, %zu threads may each run on any of %s, so Linux can move "
                  "them away from their caches and memory.",
                  ks_printable(host->name), rank->cpus.count, cpus_named(&rank->all_cpus));
    found.cure = ks_format("Unless other programs use those CPUs, bind them: %s.",
                           binding(one, threads_of_a_rank(host)));
  }
  return found;
}

ks_finding ks_find_unbound_threads(ks_names *names) {
  return ks_judge_hosts(names->profile, judge_binding);
}

// A quota's throttled time is summed over the CPUs that were stopped together.
static double throttled_seconds(const ks_host_case *one, const ks_placement_row *row) {
  if (row->quota <= 0) return 0;
  if (row->ran == 0 && row->throttled == 0)
    return one->host_kernel_seconds * (1 - row->quota / fmax((double)row->threads, row->quota));
  return row->throttled / KS_MIN(one->host->threads, CPU_COUNT(&one->host->usable));
}

static ks_finding judge_quota(ks_host_case *one) {
  const ks_host *host = one->host;
  ks_finding found = {0};
  double quota = 0;
  KS_EACH (rank, host->placed) {
    ks_finding own = ks_fact_costing(one->profile, throttled_seconds(one, rank->row));
    if (own.share < KS_NOTABLE_SHARE) continue;
    ks_blame_rank(one, rank);
    if (own.seconds <= found.seconds) continue;
    found = own;
    quota = rank->row->quota;
  }
  if (!found.is_fact) return found;
  found.title = "A CPU quota throttles the run";
  found.explains = SYMPTOMS;
  found.evidence =
      ks_format("On %s, the cgroup allows %.3g CPU%s for %s, and stops them whenever "
                "that is used up.",
                ks_printable(host->name), quota, ks_plural(quota), who(host, host->threads));
  const char *raise = "docker run --cpus, Kubernetes's limits.cpu, or systemd's CPUQuota";
  if (quota >= host->threads) {
    found.cure = ks_format("Other threads or processes use the same quota: move them out of the "
                           "cgroup, or raise it with %s.",
                           raise);
    return found;
  }
  int threads = (int)(quota / host->ranks);
  found.gain = found.seconds;
  found.cure =
      ks_format("Raise the quota to %s with %s%s.", ks_counted(host->threads, "CPU"), raise,
                threads ? ks_format("; or run %s", thread_setting(one, threads)) : "");
  return found;
}

ks_finding ks_find_cpu_quota(ks_names *names) {
  return ks_judge_hosts(names->profile, judge_quota);
}
