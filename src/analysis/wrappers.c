#include "analysis/wrappers.h"

enum { LEAST_LABELS = 3, MOST_NESTED = 3 };

static int64_t caller_of(const ks_profile *profile, int64_t stack) {
  return KS_ROW(profile, stacks, stack)->caller;
}

// NULL for a frame without a line.
static const ks_locations_row *line_at(const ks_profile *profile, int64_t stack) {
  int64_t location = stack == KS_NO_ROW ? KS_NO_ROW : KS_ROW(profile, stacks, stack)->location;
  return location != KS_NO_ROW && KS_ROW(profile, locations, location)->line
             ? KS_ROW(profile, locations, location)
             : NULL;
}

static void add_site(ks_wrappers *wrappers, int64_t stack, const char *label) {
  const ks_locations_row *at;
  for (int depth = 0; depth <= MOST_NESTED && (at = line_at(wrappers->profile, stack)); depth++) {
    if ((*ks_map_at(&wrappers->seen, (ks_key){at->file, label, (uint64_t)at->line}))++ == 0)
      ++*ks_map_at(&wrappers->labels, (ks_key){at->file, NULL, (uint64_t)at->line});
    stack = caller_of(wrappers->profile, stack);
  }
}

ks_wrappers ks_wrappers_of_calls(const ks_profile *profile) {
  ks_wrappers wrappers = {.profile = profile};
  KS_EACH_ROW (site, profile, call_sites)
    if (site->node != KS_NO_NODE && ks_may_be_wrapped(&profile->nodes.at[site->node]))
      add_site(&wrappers, site->stack, profile->nodes.at[site->node].name);
  return wrappers;
}

ks_wrappers ks_wrappers_of_allocations(const ks_profile *profile) {
  ks_wrappers wrappers = {.profile = profile};
  KS_EACH_ROW (site, profile, allocation_sites) add_site(&wrappers, site->stack, site->label);
  return wrappers;
}

static size_t labels_at(const ks_wrappers *wrappers, int64_t stack) {
  const ks_locations_row *at = line_at(wrappers->profile, stack);
  const size_t *count =
      at ? ks_map_find(&wrappers->labels, (ks_key){at->file, NULL, (uint64_t)at->line}) : NULL;
  return count ? *count : 0;
}

// A loop over labels is no wrapper, since its callers have all of its labels too.
int64_t ks_outside_wrappers(const ks_wrappers *wrappers, int64_t stack) {
  size_t labels = labels_at(wrappers, stack);
  int64_t outer = stack;
  for (int depth = 0; depth < MOST_NESTED && labels >= LEAST_LABELS; depth++) {
    size_t fewer = labels_at(wrappers, outer = caller_of(wrappers->profile, outer));
    if (fewer == 0) break;
    if (2 * fewer <= labels) stack = outer, labels = fewer;
  }
  return stack;
}

void ks_wrappers_free(ks_wrappers *wrappers) {
  ks_map_free(&wrappers->seen);
  ks_map_free(&wrappers->labels);
}
