#include "analysis/study/digest.h"

#include "analysis/cost.h"
#include "analysis/durations.h"
#include "analysis/gpu_account.h"
#include "analysis/invert.h"
#include "analysis/mpi_wait.h"
#include "analysis/names.h"
#include "base/file.h"
#include "base/intern.h"
#include "base/units.h"

#include <math.h>

#define LONGEST_SHUTDOWN 5.0

const ks_spending_name ks_spending_names[] = {
    [KS_SPENT_IN_KERNELS] = {"kernels", "kernels"},
    [KS_SPENT_IN_COPIES] = {"copies", "copies"},
    [KS_SPENT_IN_FENCES] = {"fences", "fences"},
    [KS_SPENT_WAITING] = {"mpi_wait", "waiting for other ranks"},
    [KS_SPENT_IN_TRANSFER] = {"mpi_transfer", "MPI transfer"},
    [KS_SPENT_ON_HOST] = {"host", "host code"},
    [KS_SPENT_BLOCKED] = {"blocked", "I/O, sleeps and locks"},
    [KS_SPENT_WITHOUT_CORE] = {"descheduled", "without a core"},
    [KS_SPENT_LAUNCHING] = {"launch", "launch latency"},
    [KS_SPENT_ALLOCATING] = {"allocation", "allocating on the GPU"},
    [KS_SPENT_IN_KSCOPE] = {"kscope", "kscope"},
    [KS_SPENT_ELSEWHERE] = {"unexplained", "unexplained"},
};

// Time of the account that is shared out among the labels that it consists of.
typedef enum { NO_POOL, HOST_KERNELS, GPU_KERNELS, COPIES, FENCES, REGIONS, POOL_COUNT } pool;

typedef struct {
  const ks_profile *profile;
  ks_digest *digest;
  double pools[POOL_COUNT];
  ks_map places;
} maker;

static void spend_on_host(maker *m, const ks_account *account) {
  double *spent = m->digest->spent;
  spent[KS_SPENT_IN_KERNELS] = m->pools[HOST_KERNELS] = account->kernels;
  spent[KS_SPENT_IN_COPIES] = m->pools[COPIES] = account->copies;
  spent[KS_SPENT_IN_FENCES] = m->pools[FENCES] = account->fences;
  spent[KS_SPENT_WAITING] = account->mpi_wait;
  spent[KS_SPENT_IN_TRANSFER] = account->mpi_transfer;
  spent[KS_SPENT_ON_HOST] = account->host;
  spent[KS_SPENT_BLOCKED] = account->blocked;
  spent[KS_SPENT_WITHOUT_CORE] = account->descheduled;
  spent[KS_SPENT_IN_KSCOPE] = account->kscope;
  if (!m->digest->is_sampled) m->pools[REGIONS] = account->unexplained;
}

// A rank with several GPUs has that many seconds in each of its own.
static void spend_on_gpu(maker *m, const ks_account *host) {
  ks_gpu_account gpu = ks_gpu_account_of(m->profile);
  double *spent = m->digest->spent, scale = fmin(ks_ratio(host->elapsed, gpu.elapsed), 1),
         wait_share = ks_ratio(host->mpi_wait, host->mpi_wait + host->mpi_transfer);
  m->pools[GPU_KERNELS] = scale * gpu.kernels;
  m->pools[HOST_KERNELS] = scale * gpu.host_kernels;
  spent[KS_SPENT_IN_KERNELS] = m->pools[GPU_KERNELS] + m->pools[HOST_KERNELS];
  spent[KS_SPENT_IN_COPIES] = m->pools[COPIES] = scale * (gpu.copies + gpu.blocking_copies);
  spent[KS_SPENT_IN_FENCES] = scale * gpu.fences;
  spent[KS_SPENT_WAITING] = scale * gpu.mpi * wait_share;
  spent[KS_SPENT_IN_TRANSFER] = scale * gpu.mpi * (1 - wait_share);
  spent[KS_SPENT_ON_HOST] = scale * gpu.host;
  spent[KS_SPENT_LAUNCHING] = scale * gpu.launch;
  spent[KS_SPENT_ALLOCATING] = scale * gpu.allocation;
  spent[KS_SPENT_IN_KSCOPE] = scale * gpu.kscope;
}

static void spend(maker *m) {
  ks_digest *digest = m->digest;
  ks_account account = ks_account_of(m->profile);
  digest->descheduled = ks_ratio(account.descheduled, account.elapsed);
  (digest->is_on_gpu ? spend_on_gpu : spend_on_host)(m, &account);
  // A rank that ends early waits for the others, though in no call.
  if (digest->ranks > 1)
    digest->spent[KS_SPENT_WAITING] += fmax(digest->elapsed - account.elapsed, 0);
}

static void add_labels(maker *m, bool full_names) {
  ks_profile flat = ks_flattened(m->profile);
  ks_names names = ks_names_of(m->profile, full_names);
  double ranks = m->profile->ranks.count;
  KS_EACH (node, flat.nodes) {
    if (ks_kind_is(node->kind, KS_IS_INSTANT)) continue;
    double mean = ks_cost(node) / ranks,
           once = ks_ratio(ks_cost(node), ks_mean_cost(node) * node->is.calls); // if it recurses
    KS_APPEND(m->digest->labels,
              (ks_digest_label){node->kind, node->kind_name, node->name, ks_name_of(&names, node),
                                .seconds = fmax(ks_worst_cost(node) * fmin(once, 1), mean),
                                .mean = mean, .calls = node->is.calls / ranks,
                                .spending = KS_SPENT_ELSEWHERE});
    *ks_map_at(&m->places, (ks_key){node->name, node->kind_name, 0}) = m->digest->labels.count;
    if (ks_is_any_kernel(node->kind)) m->digest->launches += node->is.calls;
    m->digest->has_mpi_calls |= node->kind == KS_MPI;
  }
  ks_names_free(&names);
  ks_profile_free(&flat);
}

// The time by which calls of more than twice the typical length go beyond it.
static double excess_of(const ks_durations *durations) {
  double typical = ks_typical_duration(durations), excess = 0;
  KS_EACH (bin, *durations)
    if (bin->seconds > 2 * typical) excess += (bin->seconds - typical) * bin->calls;
  return excess;
}

// Time without a core comes in slices, each of which makes one call far too long. So it is taken
// from such calls as far as they go, and the rest from all labels alike.
static void take_out_lost_time(maker *m) {
  const ks_profile *profile = m->profile;
  ks_digest *digest = m->digest;
  size_t count = digest->labels.count, *groups = ks_zeroed(profile->nodes.count, sizeof *groups);
  bool *is_on_device = ks_zeroed(count, sizeof *is_on_device);
  KS_EACH (node, profile->nodes) {
    const size_t *place = ks_map_find(&m->places, (ks_key){node->name, node->kind_name, 0});
    bool is_counted = place && ks_kind_is(node->kind, KS_IS_WORK) && !ks_costs_device_time(node);
    groups[ks_index_of(profile, node)] = is_counted ? *place - 1 : KS_NO_GROUP;
    if (place) is_on_device[*place - 1] |= ks_costs_device_time(node);
  }
  ks_durations *durations = ks_durations_by_group(profile, groups, count);
  double ranks = profile->ranks.count, lost = digest->descheduled * digest->elapsed, excess = 0,
         in_mpi = 0;
  KS_EACH_ROW (rank, profile, ranks) in_mpi += rank->mpi_descheduled / ranks;
  for (size_t i = 0; i < count; i++) excess += excess_of(&durations[i]) / ranks;
  double taken = fmin(fmax(lost - in_mpi, 0), excess),
         rest = ks_ratio(lost - taken, digest->elapsed - taken);
  for (size_t i = 0; i < count; i++) {
    ks_digest_label *label = &digest->labels.at[i];
    double own = ks_ratio(excess_of(&durations[i]) / ranks * ks_ratio(taken, excess), label->mean),
           kept = durations[i].count ? (1 - own) * (1 - rest) : 1 - digest->descheduled;
    label->on_core = label->seconds * (is_on_device[i] ? 1 : fmin(fmax(kept, 0), 1));
  }
  ks_durations_free(durations, count);
  free(is_on_device);
  free(groups);
}

static pool pool_of(const maker *m, const ks_part *parts, const ks_node *node) {
  if (node->parent != KS_NO_NODE && parts[node->parent] != KS_PART_HOST) return NO_POOL;
  bool is_on_gpu = m->digest->is_on_gpu && ks_costs_device_time(node);
  switch (parts[ks_index_of(m->profile, node)]) {
    case KS_PART_KERNELS: return is_on_gpu ? GPU_KERNELS : HOST_KERNELS;
    case KS_PART_COPIES: return COPIES;
    case KS_PART_FENCES: return FENCES;
    case KS_PART_MPI: return NO_POOL;
    default:
      if (node->kind == KS_GPU_KERNEL) return GPU_KERNELS;
      return node->kind == KS_GPU_COPY ? COPIES : node->kind == KS_REGION ? REGIONS : NO_POOL;
  }
}

// The labels' own times include what the account takes out, such as the time without a core.
static void share_out_pools(maker *m) {
  static const ks_spending spendings[POOL_COUNT] = {[HOST_KERNELS] = KS_SPENT_IN_KERNELS,
                                                    [GPU_KERNELS] = KS_SPENT_IN_KERNELS,
                                                    [COPIES] = KS_SPENT_IN_COPIES,
                                                    [FENCES] = KS_SPENT_IN_FENCES,
                                                    [REGIONS] = KS_SPENT_ELSEWHERE};
  ks_part *parts = ks_profile_parts(m->profile);
  double sums[POOL_COUNT] = {0}, ranks = m->profile->ranks.count;
  for (int is_summed = 0; is_summed <= 1; is_summed++)
    KS_EACH (node, m->profile->nodes) {
      pool its = pool_of(m, parts, node);
      const size_t *place = ks_map_find(&m->places, (ks_key){node->name, node->kind_name, 0});
      double seconds = (its == REGIONS ? node->is.self : ks_cost(node)) / ranks;
      if (its == NO_POOL || !place) continue;
      ks_digest_label *label = &m->digest->labels.at[*place - 1];
      if (its == HOST_KERNELS) seconds *= ks_ratio(label->on_core, label->seconds);
      if (!is_summed) {
        sums[its] += seconds;
        continue;
      }
      label->spending = spendings[its];
      label->spent += seconds * fmin(ks_ratio(m->pools[its], sums[its]), 1);
    }
  free(parts);
}

static ks_key function_key(const char *function, bool is_blocked) {
  return (ks_key){function, NULL, is_blocked};
}

static void add_functions(maker *m, bool is_blocked) {
  ks_hot_spots functions = ks_host_functions(m->profile, is_blocked);
  KS_EACH (spot, functions) {
    const char *name = spot->line.function;
    KS_APPEND(m->digest->labels,
              (ks_digest_label){KS_FUNCTION, ks_intern(is_blocked ? "blocked" : "function"), name,
                                name, spot->line, spot->callee, spot->seconds, spot->seconds,
                                spot->seconds,
                                .spending = is_blocked ? KS_SPENT_BLOCKED : KS_SPENT_ON_HOST,
                                .spent = m->digest->is_on_gpu ? 0 : spot->seconds});
    *ks_map_at(&m->places, function_key(name, is_blocked)) = m->digest->labels.count;
  }
  free(functions.at);
}

static ks_digest_label *function_named(const maker *m, const char *name, bool is_blocked) {
  const size_t *place = ks_map_find(&m->places, function_key(name, is_blocked));
  return place ? &m->digest->labels.at[*place - 1] : NULL;
}

// Host code costs a run on a GPU only the time that it leaves the GPU idle.
static void charge_idle_gpu(maker *m) {
  ks_hot_spots functions = ks_gpu_idle_functions(m->profile, false);
  double scale = ks_ratio(m->digest->spent[KS_SPENT_ON_HOST], ks_gpu_account_of(m->profile).host);
  KS_EACH (spot, functions) {
    ks_digest_label *running = function_named(m, spot->line.function, false),
                    *blocked = function_named(m, spot->line.function, true),
                    *label =
                        !running || (blocked && blocked->mean > running->mean) ? blocked : running;
    if (!label) continue;
    label->spending = KS_SPENT_ON_HOST;
    label->spent = spot->seconds * scale;
  }
  free(functions.at);
}

// Among many ranks some have more samples by chance, so a rank counts only if it is well clear.
static void find_longest_ranks(maker *m) {
  ks_map sums = {0};
  KS_EACH_ROW (row, m->profile, rank_samples) {
    const ks_ranks_row *rank = KS_FIND_ROW(m->profile, ranks, .rank = row->rank);
    bool is_blocked = strcmp(row->state, KS_BLOCKED) == 0;
    ks_digest_label *label =
        function_named(m, ks_line_of_stack(m->profile, row->stack).function, is_blocked);
    if (!rank || !label || (!is_blocked && strcmp(row->state, KS_RUNNING) != 0)) continue;
    size_t *nanoseconds = ks_map_at(&sums, (ks_key){label, rank, 0});
    *nanoseconds += (size_t)(fmin(ks_ratio(row->seconds, rank->ranks), 1e9) * 1e9);
    double seconds = (double)*nanoseconds * 1e-9;
    if (seconds > 1.1 * label->mean + 4 * ks_sampling_error(label->mean, m->digest->sample_period))
      label->seconds = label->on_core = fmax(label->seconds, seconds);
  }
  ks_map_free(&sums);
}

// The profile of several ranks ends as MPI_Finalize begins, but that of one may go on through it.
// The 45 ms that Open MPI sleeps there would add to every speed-up.
static void take_out_mpi_finalize(maker *m) {
  ks_digest *digest = m->digest;
  KS_EACH_ROW (sample, m->profile, samples) {
    if (!ks_is_main_sample(sample) || !ks_sample_is(sample, KS_BLOCKED)) continue;
    const char *callee = ks_callee_of_stack(m->profile, sample->stack);
    ks_digest_label *label =
        function_named(m, ks_line_of_stack(m->profile, sample->stack).function, true);
    if (!label || !callee || !strcasestr(callee, "MPI_Finalize")) continue;
    double seconds = fmin(sample->seconds, label->seconds);
    if (seconds >= digest->elapsed) continue;
    label->seconds = label->on_core = label->mean = label->seconds - seconds;
    label->spent = fmax(label->spent - seconds, 0);
    digest->spent[label->spending] = fmax(digest->spent[label->spending] - seconds, 0);
    digest->descheduled *= digest->elapsed / (digest->elapsed - seconds);
    digest->elapsed -= seconds;
  }
}

static void spend_the_rest(ks_digest *digest) {
  double left = digest->elapsed;
  for (ks_spending on = 0; on < KS_SPENT_ELSEWHERE; on++) left -= digest->spent[on];
  digest->spent[KS_SPENT_ELSEWHERE] = fmax(left, 0);
}

static const char *why_unfit(const ks_profile *profile) {
  if (!profile->run.complete) return "the run did not finish";
  if (ks_profile_is_partial(profile))
    return ks_format("it holds %d of %d ranks; kscope report --format json merges a run's parts",
                     profile->ranks.count, profile->run.world_size);
  if (ks_profile_has_warning(profile, KS_WARN_SEPARATE_RUNS))
    return "it was merged from separate runs";
  return profile->run.elapsed > 0 ? NULL : "it took no time";
}

static ks_setup setup_of(const ks_profile *profile) {
  ks_setup whole = ks_setup_of(profile), setup = {0};
  KS_EACH (fact, whole)
    if (fact->topic != KS_OF_INPUT) KS_APPEND(setup, *fact);
  free(whole.at);
  ks_add_arguments(&setup, profile);
  return setup;
}

ks_digest ks_digest_of(const ks_profile *profile, const char *path, bool full_names) {
  ks_digest digest = {.path = path,
                      .run_id = profile->run_id,
                      .unfit = why_unfit(profile),
                      .setup = setup_of(profile),
                      .has_origin = profile->origin.count > 0,
                      .is_sampled = ks_was_sampled(profile),
                      .is_on_gpu = ks_has_gpu_account(profile),
                      .ranks = KS_MAX(profile->run.world_size, 1),
                      .threads = ks_threads_of(profile),
                      .date = profile->run.date,
                      .sample_period = ks_sample_period(profile),
                      .elapsed = profile->run.elapsed};
  double saved = ks_file_date(path);
  if (fabs(saved - digest.date - digest.elapsed) < LONGEST_SHUTDOWN) digest.saved = saved;
  const char *gpus = ks_setup_value(&digest.setup, KS_OF_RESOURCES, "GPUs");
  digest.gpus = gpus ? strtod(gpus, NULL) : 0;
  KS_EACH (space, profile->spaces) digest.allocated += space->allocated;
  maker m = {.profile = profile, .digest = &digest};
  spend(&m);
  add_labels(&m, full_names);
  take_out_lost_time(&m);
  share_out_pools(&m);
  add_functions(&m, false);
  add_functions(&m, true);
  if (digest.is_on_gpu) charge_idle_gpu(&m);
  if (digest.ranks > 1) find_longest_ranks(&m);
  if (digest.ranks == 1) take_out_mpi_finalize(&m);
  spend_the_rest(&digest);
  ks_map_free(&m.places);
  return digest;
}

void ks_digest_free(ks_digest *digest) {
  free(digest->setup.at);
  free(digest->labels.at);
}
