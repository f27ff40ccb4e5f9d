#include "analysis/hosts.h"

// No real host has more, and a file may claim anything.
enum { MOST_THREADS = 1 << 14 };

static int clamped(double number, int least, int most) {
  return (int)KS_MIN(KS_MAX(number, least), most);
}

// Threads whose own CPUs are unknown may be on any of the rank's.
static void add_rank(ks_host *host, const ks_placement_row *row) {
  ks_placed_rank rank = {row, clamped(row->ranks, 1, CPU_SETSIZE),
                         .all_cpus = ks_cpus_parse(row->cpus)};
  int threads = clamped((double)row->threads, 1, CPU_SETSIZE);
  if (!CPU_COUNT(&rank.all_cpus) || host->threads + rank.ranks * threads > MOST_THREADS) return;
  rank.cpus = ks_cpu_sets_parse(row->thread_cpus);
  if (rank.cpus.count != (size_t)threads) rank.cpus.count = 0;
  while (rank.cpus.count < (size_t)threads) KS_APPEND(rank.cpus, rank.all_cpus);
  KS_APPEND(host->placed, rank);
  host->ranks += rank.ranks;
  host->threads += rank.ranks * threads;
  cpu_set_t usable = ks_cpus_parse(row->usable_cpus);
  CPU_OR(&host->usable, &host->usable, &usable);
  CPU_OR(&host->usable, &host->usable, &rank.all_cpus);
}

static ks_host host_of(const ks_placement_row *row) {
  int cpus = clamped((double)row->node_cpus, 1, CPU_SETSIZE);
  return (ks_host){.name = row->host,
                   .cpus = cpus,
                   .cores = clamped((double)row->node_cores, 1, cpus),
                   .sibling_stride = clamped((double)row->sibling_stride, 0, cpus)};
}

ks_hosts ks_hosts_of(const ks_profile *profile) {
  ks_hosts hosts = {0};
  ks_map places = {0};
  KS_EACH_ROW (row, profile, placement) {
    if (row->world_size != profile->ranks.count) continue;
    size_t *place = ks_map_at(&places, (ks_key){.first = row->host});
    KS_APPEND_ONCE(hosts, place, host_of(row));
    add_rank(&hosts.at[*place - 1], row);
  }
  ks_map_free(&places);
  return hosts;
}

void ks_hosts_free(ks_hosts *hosts) {
  KS_EACH (host, *hosts) {
    KS_EACH (rank, host->placed) free(rank->cpus.at);
    free(host->placed.at);
  }
  free(hosts->at);
}

static int core_of(const ks_host *host, int cpu) {
  if (host->sibling_stride == 0) return cpu;
  return host->sibling_stride == 1 ? cpu / (host->cpus / host->cores) : cpu % host->sibling_stride;
}

cpu_set_t ks_cores_of(const ks_host *host, const cpu_set_t *cpus) {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  for (int cpu = 0, left = CPU_COUNT(cpus); left > 0; cpu++) {
    if (!CPU_ISSET(cpu, cpus)) continue;
    CPU_SET(core_of(host, cpu), &cores);
    left--;
  }
  return cores;
}

int ks_usable_cores(const ks_host *host) {
  cpu_set_t cores = ks_cores_of(host, &host->usable);
  return CPU_COUNT(&cores);
}

typedef struct {
  const cpu_set_t *cpus;
  cpu_set_t places;
  int choices;
} thread;

static int by_choices(const void *a, const void *b) {
  return ((const thread *)a)->choices - ((const thread *)b)->choices;
}

// Those with the fewest choices go first. That is the best possible if any two sets are nested or
// apart, as those of cores, caches and sockets are.
ks_crowd ks_crowd_on(const ks_host *host, bool by_cores) {
  KS_ARRAY(thread) threads = {0};
  KS_EACH (rank, host->placed)
    KS_EACH (cpus, rank->cpus) {
      cpu_set_t places = by_cores ? ks_cores_of(host, cpus) : *cpus;
      for (int i = 0; i < rank->ranks; i++)
        KS_APPEND(threads, (thread){cpus, places, CPU_COUNT(&places)});
    }
  KS_SORT(threads, by_choices);
  ks_crowd crowd = {0};
  cpu_set_t taken = crowd.contested, full = crowd.contested, left;
  KS_EACH (one, threads) {
    CPU_OR(&left, &one->places, &taken);
    CPU_XOR(&left, &left, &taken);
    if (CPU_COUNT(&left))
      CPU_SET(ks_cpus_first(&left), &taken);
    else
      CPU_OR(&full, &full, &one->places);
  }
  KS_EACH (one, threads) {
    if (!ks_cpus_within(&one->places, &full)) continue;
    CPU_OR(&crowd.contested, &crowd.contested, one->cpus);
    crowd.threads++;
  }
  free(threads.at);
  crowd.places = CPU_COUNT(&full);
  crowd.taken = CPU_COUNT(&taken);
  // Sets that overlap in part can mislead that order.
  return crowd.threads > crowd.places ? crowd : (ks_crowd){.taken = crowd.taken};
}

bool ks_is_in_crowd(const ks_placed_rank *rank, const ks_crowd *crowd) {
  KS_EACH (cpus, rank->cpus)
    if (ks_cpus_within(cpus, &crowd->contested)) return true;
  return false;
}
