// Samples and call sites, added up by function or by line.
#include "analysis/code.h"

#include "analysis/account.h"
#include "analysis/cost.h"
#include "analysis/wrappers.h"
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
  ks_source_line line =
      (tally->is_innermost ? ks_innermost_line : ks_line_of_stack)(tally->profile, stack);
  if (!line.function || seconds <= 0) return;
  size_t *place =
      ks_map_at(&tally->places, (ks_key){line.function, tally->is_by_line ? line.file : NULL,
                                         tally->is_by_line ? (uint64_t)line.line : 0});
  if (!*place) KS_APPEND(tally->leaders, (leaders){0});
  KS_APPEND_ONCE(tally->spots, place, (ks_hot_spot){line, NULL, stack, 0});
  ks_hot_spot *spot = &tally->spots.at[*place - 1];
  leaders *most = &tally->leaders.at[*place - 1];
  const char *callee =
      (tally->is_innermost ? ks_callee_of_stack : ks_called_at_line)(tally->profile, stack);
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

static ks_hot_spots shares_of(ks_spot_tally *tally, double samples, double seconds) {
  ks_hot_spots spots = ks_spots_of(tally);
  KS_EACH (spot, spots) spot->seconds /= seconds;
  if (samples < ENOUGH_SAMPLES) spots.count = 0;
  return spots;
}

static ks_hot_spots parts_of_function(ks_spot_tally tally, const char *function) {
  const ks_profile *profile = tally.profile;
  ks_part *parts = ks_profile_parts(profile);
  double count = 0, all = 0;
  KS_EACH_ROW (sample, profile, samples) {
    if (!ks_is_host_sample(sample, parts) || !ks_sample_is(sample, KS_RUNNING) ||
        ks_line_of_stack(profile, sample->stack).function != function)
      continue;
    if (!tally.is_innermost || ks_innermost_line(profile, sample->stack).function != function)
      ks_spot_add(&tally, sample->stack, sample->seconds);
    count += sample->count;
    all += sample->seconds;
  }
  free(parts);
  return shares_of(&tally, count, all);
}

ks_hot_spots ks_lines_of_function(const ks_profile *profile, const char *function) {
  return parts_of_function((ks_spot_tally){.profile = profile, .is_by_line = true}, function);
}

ks_hot_spots ks_functions_inside(const ks_profile *profile, const char *function) {
  return parts_of_function((ks_spot_tally){.profile = profile, .is_innermost = true}, function);
}

// Rows of `call_sites` that divide a known time: a node's, or that of an MPI call on one line.
typedef struct {
  double known, time, calls, sampled;
} site_group;

static ks_key line_key(const ks_profile *profile, int64_t node, int64_t stack) {
  return (ks_key){
      &profile->nodes.at[node], NULL,
      (uint64_t)(stack == KS_NO_ROW ? KS_NO_ROW : KS_ROW(profile, stacks, stack)->location)};
}

// Samples of time see every long call, but need many. The sampled calls serve short runs and GPUs.
static double share_in_group(const ks_node *node, const ks_call_sites_row *site,
                             const site_group *group) {
  if (ks_costs_device_time(node)) // a launch's time says nothing of its work
    return ks_ratio(site->calls, group->calls);
  if (group->sampled >= ENOUGH_SAMPLED_SECONDS || group->calls == 0)
    return ks_ratio(site->sampled, group->sampled);
  return group->time > 0 ? site->time / group->time : site->calls / group->calls;
}

double *ks_site_shares(const ks_profile *profile) {
  size_t count = KS_ROW_COUNT(profile, call_sites), nodes = profile->nodes.count, used = nodes;
  site_group *groups = ks_zeroed(nodes + KS_ROW_COUNT(profile, mpi_calls), sizeof *groups);
  ks_map lines = {0};
  KS_EACH_ROW (calls, profile, mpi_calls) {
    if (calls->node == KS_NO_NODE || calls->stack == KS_NO_ROW) continue;
    size_t *place = ks_map_at(&lines, line_key(profile, calls->node, calls->stack));
    if (!*place) *place = used++;
    groups[*place].known += calls->time;
  }
  size_t *places = ks_zeroed(count, sizeof *places);
  bool *is_met = ks_zeroed(used, sizeof *is_met);
  for (size_t i = 0; i < count; i++) {
    const ks_call_sites_row *site = KS_ROW(profile, call_sites, i);
    if (site->node == KS_NO_NODE) continue;
    const size_t *line = ks_map_find(&lines, line_key(profile, site->node, site->stack));
    site_group *group = &groups[places[i] = line ? *line : (size_t)site->node];
    if (line && !is_met[*line]) groups[site->node].known += group->known;
    is_met[places[i]] = true;
    group->time += site->time;
    group->calls += site->calls;
    group->sampled += site->sampled;
  }
  double *shares = ks_zeroed(count, sizeof *shares);
  for (size_t i = 0; i < count; i++) {
    const ks_call_sites_row *site = KS_ROW(profile, call_sites, i);
    if (site->node == KS_NO_NODE) continue;
    const site_group *group = &groups[places[i]], *whole = &groups[site->node];
    double part = group == whole ? whole->known == 0 : ks_ratio(group->known, whole->known);
    shares[i] = part * share_in_group(&profile->nodes.at[site->node], site, group);
  }
  ks_map_free(&lines);
  free(is_met);
  free(places);
  free(groups);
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
  ks_wrappers wrappers =
      ks_may_be_wrapped(like) ? ks_wrappers_of_calls(profile) : (ks_wrappers){.profile = profile};
  KS_EACH_ROW (site, profile, call_sites) {
    if (is_like(profile, site->node, like) && (only == KS_NO_NODE || site->node == only))
      ks_spot_add(&tally, ks_outside_wrappers(&wrappers, site->stack),
                  *share * KS_MAX(ks_cost(&profile->nodes.at[site->node]), 1e-9));
    share++;
  }
  free(shares);
  ks_wrappers_free(&wrappers);
  return scaled_to(ks_spots_of(&tally), 1);
}

ks_hot_spots ks_call_sites_of(const ks_profile *profile, const ks_node *like) {
  return call_sites(profile, like, KS_NO_NODE);
}

ks_hot_spots ks_hot_lines_of(const ks_profile *profile, const ks_node *like) {
  ks_spot_tally tally = {.profile = profile, .is_by_line = true, .is_innermost = true};
  double count = 0, all = 0;
  KS_EACH_ROW (sample, profile, samples) {
    if (!is_like(profile, sample->node, like) || !ks_sample_is(sample, KS_RUNNING)) continue;
    ks_source_line line = ks_innermost_line(profile, sample->stack);
    if (line.line || (line.file && !*line.file))
      ks_spot_add(&tally, sample->stack, sample->seconds);
    count += sample->count;
    all += sample->seconds;
  }
  return shares_of(&tally, count, all);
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
  ks_wrappers wrappers = ks_wrappers_of_allocations(profile);
  KS_EACH_ROW (site, profile, allocation_sites)
    if (site->label == label)
      ks_spot_add(&tally, ks_outside_wrappers(&wrappers, site->stack),
                  (site->bytes + site->count) * 1e-9);
  ks_wrappers_free(&wrappers);
  return first_of(ks_spots_of(&tally));
}
