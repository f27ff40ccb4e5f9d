// Samples and call sites, added up by function or by line.
#include "analysis/code.h"

#include "analysis/account.h"
#include "analysis/cost.h"
#include "base/units.h"

// With fewer, the shares of samples are mostly noise.
enum { ENOUGH_SAMPLES = 25 };
#define ENOUGH_SAMPLED_SECONDS 0.2

// The most seconds that one of a spot's lines, callees and stacks has.
typedef struct ks_spot_leaders {
  double line, callee, stack;
} leaders;

// True if the key is now the spot's largest of its sort.
static bool leads(ks_spot_tally *tally, ks_key key, double seconds, double *most) {
  size_t *nanoseconds = ks_map_at(&tally->tallies, key);
  *nanoseconds += (size_t)(KS_MIN(seconds, 1e9) * 1e9);
  if ((double)*nanoseconds * 1e-9 < *most) return false;
  *most = (double)*nanoseconds * 1e-9;
  return true;
}

void ks_spot_add(ks_spot_tally *tally, int64_t stack, double seconds) {
  ks_source_line line = ks_line_of_stack(tally->profile, stack);
  if (!line.function || seconds <= 0) return;
  size_t *place =
      ks_map_at(&tally->places, (ks_key){line.function, tally->is_by_line ? line.file : NULL,
                                         tally->is_by_line ? (uint64_t)line.line : 0});
  if (!*place) KS_APPEND(tally->leaders, (leaders){0});
  KS_APPEND_ONCE(tally->spots, place, (ks_hot_spot){line, NULL, stack, 0});
  ks_hot_spot *spot = &tally->spots.at[*place - 1];
  leaders *most = &tally->leaders.at[*place - 1];
  const char *callee = ks_callee_of_stack(tally->profile, stack);
  spot->seconds += seconds;
  if (line.line &&
      leads(tally, (ks_key){place, line.file, (uint64_t)line.line}, seconds, &most->line))
    spot->line = line;
  if (callee && leads(tally, (ks_key){place, callee, UINT64_MAX}, seconds, &most->callee))
    spot->callee = callee;
  if (leads(tally, (ks_key){place, NULL, (uint64_t)stack}, seconds, &most->stack))
    spot->stack = stack;
}

static int by_seconds(const void *a, const void *b) {
  const ks_hot_spot *left = a, *right = b;
  int order = ks_descending(left->seconds, right->seconds);
  return order ? order : ks_descending((double)right->stack, (double)left->stack);
}

ks_hot_spots ks_spots_of(ks_spot_tally *tally) {
  for (size_t i = 0; i < tally->leaders.count; i++)
    if (tally->leaders.at[i].callee < tally->spots.at[i].seconds / 2)
      tally->spots.at[i].callee = NULL;
  KS_SORT(tally->spots, by_seconds);
  ks_map_free(&tally->places);
  ks_map_free(&tally->tallies);
  free(tally->leaders.at);
  return tally->spots;
}

static ks_hot_spots scaled_to(ks_hot_spots spots, double whole) {
  double sum = 0;
  KS_EACH (spot, spots) sum += spot->seconds;
  KS_EACH (spot, spots) spot->seconds *= whole / sum;
  return spots;
}

ks_hot_spots ks_host_functions(const ks_profile *profile, bool is_blocked) {
  ks_spot_tally tally = {.profile = profile};
  ks_part *parts = ks_profile_parts(profile);
  double without_stack = 0, all = 0;
  KS_EACH_ROW (sample, profile, samples) {
    bool is_wanted = is_blocked ? ks_sample_is(sample, KS_BLOCKED)
                                : ks_is_on_cpu(sample) && !ks_sample_is(sample, KS_IN_KSCOPE);
    if (!is_wanted || !ks_is_host_sample(sample, parts)) continue;
    ks_spot_add(&tally, sample->stack, sample->seconds);
    all += sample->seconds;
    if (sample->stack == KS_NO_ROW) without_stack += sample->seconds;
  }
  free(parts);
  ks_account account = ks_account_of(profile);
  return scaled_to(ks_spots_of(&tally), is_blocked
                                            ? account.blocked * (1 - ks_ratio(without_stack, all))
                                            : account.host);
}

// Samples of time see every long call, but need many. The sampled calls serve short runs and GPUs.
double *ks_site_shares(const ks_profile *profile) {
  ks_call_sites_row *totals = ks_zeroed(profile->nodes.count, sizeof *totals);
  KS_EACH_ROW (site, profile, call_sites) {
    if (site->node == KS_NO_NODE) continue;
    totals[site->node].time += site->time;
    totals[site->node].calls += site->calls;
    totals[site->node].sampled += site->sampled;
  }
  double *shares = ks_zeroed(KS_ROW_COUNT(profile, call_sites), sizeof *shares), *share = shares;
  KS_EACH_ROW (site, profile, call_sites) {
    const ks_call_sites_row *total = site->node == KS_NO_NODE ? NULL : &totals[site->node];
    if (!total)
      *share = 0;
    else if (ks_costs_device_time(&profile->nodes.at[site->node]))
      *share = ks_ratio(site->calls, total->calls); // a launch's time says nothing of its work
    else if (total->sampled >= ENOUGH_SAMPLED_SECONDS)
      *share = site->sampled / total->sampled;
    else
      *share = total->time > 0 ? site->time / total->time : ks_ratio(site->calls, total->calls);
    share++;
  }
  free(totals);
  return shares;
}

static bool is_like(const ks_profile *profile, int64_t node, const ks_node *like) {
  return node != KS_NO_NODE && profile->nodes.at[node].name == like->name &&
         profile->nodes.at[node].kind == like->kind;
}

// `only` is one node, or KS_NO_NODE for all that are alike.
static ks_hot_spots call_sites(const ks_profile *profile, const ks_node *like, uint32_t only) {
  ks_spot_tally tally = {.profile = profile, .is_by_line = true};
  double *shares = ks_site_shares(profile), *share = shares;
  KS_EACH_ROW (site, profile, call_sites) {
    if (is_like(profile, site->node, like) && (only == KS_NO_NODE || site->node == only))
      ks_spot_add(&tally, site->stack,
                  *share * KS_MAX(ks_cost(&profile->nodes.at[site->node]), 1e-9));
    share++;
  }
  free(shares);
  return scaled_to(ks_spots_of(&tally), 1);
}

ks_hot_spots ks_call_sites_of(const ks_profile *profile, const ks_node *like) {
  return call_sites(profile, like, KS_NO_NODE);
}

ks_hot_spots ks_hot_lines_of(const ks_profile *profile, const ks_node *like) {
  ks_spot_tally tally = {.profile = profile, .is_by_line = true};
  double count = 0, all = 0;
  KS_EACH_ROW (sample, profile, samples) {
    if (!is_like(profile, sample->node, like) || !ks_sample_is(sample, KS_RUNNING)) continue;
    ks_source_line line = ks_line_of_stack(profile, sample->stack);
    if (line.line || (line.file && !*line.file))
      ks_spot_add(&tally, sample->stack, sample->seconds);
    count += sample->count;
    all += sample->seconds;
  }
  ks_hot_spots lines = ks_spots_of(&tally);
  KS_EACH (line, lines) line->seconds /= all;
  if (count < ENOUGH_SAMPLES) lines.count = 0;
  return lines;
}

static ks_source_line first_of(ks_hot_spots spots) {
  ks_source_line line = spots.count ? spots.at[0].line : (ks_source_line){0};
  free(spots.at);
  return line;
}

ks_source_line ks_call_site_of(const ks_profile *profile, uint32_t node) {
  return node == KS_NO_NODE ? (ks_source_line){0}
                            : first_of(call_sites(profile, &profile->nodes.at[node], node));
}

ks_source_line ks_allocation_site_of(const ks_profile *profile, const char *label) {
  ks_spot_tally tally = {.profile = profile, .is_by_line = true};
  KS_EACH_ROW (site, profile, allocation_sites)
    if (site->label == label) ks_spot_add(&tally, site->stack, (site->bytes + site->count) * 1e-9);
  return first_of(ks_spots_of(&tally));
}
