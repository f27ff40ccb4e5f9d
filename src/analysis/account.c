#include "analysis/account.h"

#include "analysis/code.h"
#include "analysis/mpi_wait.h"
#include "base/units.h"

#include <math.h>

#define PART(name, title)                                                                          \
  { {#name, offsetof(ks_account, name), KS_REQUIRED, KS_MERGE_SUM}, title }

const ks_account_part ks_account_parts[] = {
    PART(kernels, "kernels"),
    PART(copies, "copies"),
    PART(fences, "fences"),
    PART(mpi_wait, "MPI, waiting for other ranks"),
    PART(mpi_transfer, "MPI, transfer"),
    PART(host, "host code"),
    PART(blocked, "blocked: I/O, sleeps, locks"),
    PART(descheduled, "ready to run, but without a core"),
    PART(kscope, "kscope"),
    PART(unexplained, "unexplained"),
    {{0}, NULL},
};

bool ks_was_sampled(const ks_profile *profile) {
  KS_EACH_ROW (rank, profile, ranks)
    if (rank->cpu > 0) return true;
  return false;
}

double ks_sample_period(const ks_profile *profile) {
  const double by_default = 0.004;
  const char *given = ks_profile_origin(profile, "options.stacks-period");
  return given ? fmax(strtod(given, NULL), 0) : by_default;
}

double ks_sampling_error(double seconds, double period) {
  return sqrt((seconds + period) * period);
}

// A profile with no table of ranks cannot tell its threads apart.
static ks_ranks_row totals_from_nodes(const ks_profile *profile) {
  double seconds[KS_PART_COUNT] = {0};
  ks_part *parts = ks_profile_parts(profile);
  KS_EACH (node, profile->nodes) seconds[parts[ks_index_of(profile, node)]] += node->is.self;
  free(parts);
  return (ks_ranks_row){.elapsed = profile->run.elapsed_sum,
                        .ranks = profile->ranks.count,
                        .kernels = seconds[KS_PART_KERNELS],
                        .copies = seconds[KS_PART_COPIES],
                        .fences = seconds[KS_PART_FENCES],
                        .mpi = seconds[KS_PART_MPI]};
}

static ks_ranks_row totals_of(const ks_profile *profile) {
  const ks_table_shape *shape = &ks_table_shapes[KS_TABLE_ranks];
  ks_datum sums[KS_MOST_COLUMNS] = {0};
  KS_EACH_ROW (rank, profile, ranks)
    for (size_t column = 0; column < shape->width; column++)
      if (ks_column_is_figure(shape->columns[column].type))
        sums[column].value += ((const ks_datum *)rank)[column].value;
  ks_ranks_row total;
  memcpy(&total, sums, sizeof total);
  return total.ranks == profile->ranks.count ? total : totals_from_nodes(profile);
}

// How the samples divide the CPU time outside all work. What they do not cover stays unexplained.
static void divide_running_time(ks_account *account, const ks_profile *profile,
                                const ks_ranks_row *total, double running) {
  double named = 0, own = 0, all = 0;
  ks_part *parts = ks_profile_parts(profile);
  KS_EACH_ROW (sample, profile, samples) {
    if (!ks_is_host_sample(sample, parts) || !ks_is_on_cpu(sample)) continue;
    all += sample->seconds;
    if (ks_sample_is(sample, KS_IN_KSCOPE))
      own += sample->seconds;
    else if (sample->stack != KS_NO_ROW)
      named += sample->seconds;
  }
  free(parts);
  double covered = running * fmin(ks_ratio(total->sampled, total->cpu), 1);
  double handler = fmin(ks_ratio(total->sampling, total->cpu), 1); // it runs inside other samples
  account->host = covered * ks_ratio(named, all) * (1 - handler);
  account->kscope = covered * ks_ratio(own + named * handler, all);
  account->unexplained = fmax(running - account->host - account->kscope, 0);
}

static double take(double *left, double wanted) {
  double taken = fmin(*left, wanted);
  *left -= taken;
  return taken;
}

// The exact times come first, so that an estimate never pushes one out.
ks_account ks_account_of(const ks_profile *profile) {
  ks_ranks_row total = totals_of(profile);
  ks_account account = {.elapsed = total.elapsed};
  double left = total.elapsed;
  account.kernels = take(&left, total.kernels);
  account.copies = take(&left, total.copies);
  account.fences = take(&left, total.fences);
  account.mpi_wait = take(&left, total.mpi * ks_mpi_wait_share(profile));
  account.mpi_transfer = take(&left, fmax(total.mpi - account.mpi_wait, 0));
  account.descheduled = take(&left, total.descheduled);
  account.blocked = take(&left, total.blocked);
  divide_running_time(&account, profile, &total, left);
  account.elapsed /= fmax(total.ranks, 1);
  for (const ks_account_part *part = ks_account_parts; part->title; part++)
    *ks_field_in(&account, &part->field) /= fmax(total.ranks, 1);
  return account;
}
