// What differs between the runs before any time is looked at.
#include "analysis/diff/comparison.h"

#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"

static int alphabetically(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// A side's distinct values, whatever the order of its runs.
static const char *values_of(const ks_setup *setups, size_t count, const ks_setup_fact *fact) {
  ks_strings values = {0};
  ks_map seen = {0};
  for (size_t run = 0; run < count; run++) {
    const char *value = ks_setup_value(&setups[run], fact->topic, fact->key);
    if (!(*ks_map_at(&seen, (ks_key){.first = value}))++)
      KS_APPEND(values, value ? ks_printable(value) : "none");
  }
  KS_SORT(values, alphabetically);
  bool has_none = values.count == 1 && ks_map_find(&seen, (ks_key){0});
  const char *joined = has_none ? "" : ks_join(&values, " | ");
  ks_map_free(&seen);
  free(values.at);
  return joined;
}

// A profile with no origin does not know these, which is not the same as lacking them.
static bool is_unknown(const ks_compared_runs *runs, const char *before, const char *after) {
  return (!*before && !runs->at[0].origin.count) ||
         (!*after && !runs->at[runs->count - 1].origin.count);
}

void ks_compare_setups(ks_diff *diff) {
  const ks_compared_runs *runs = &diff->runs;
  ks_setup *setups = ks_zeroed(runs->count, sizeof *setups);
  for (size_t run = 0; run < runs->count; run++) setups[run] = ks_setup_of(&runs->at[run]);
  ks_map seen = {0};
  for (ks_setup_topic topic = KS_OF_PROGRAM; topic <= KS_OF_MACHINE; topic++)
    for (size_t run = 0; run < runs->count; run++)
      KS_EACH (fact, setups[run]) {
        if (fact->topic != topic || (*ks_map_at(&seen, (ks_key){fact->key, NULL, topic}))++)
          continue;
        const char *before = values_of(setups, runs->count_before, fact),
                   *after = values_of(setups + runs->count_before, runs->count - runs->count_before,
                                      fact);
        const char *key =
            ks_format("%s%s", topic == KS_OF_TAG ? "tag " : "", ks_printable(fact->key));
        if (strcmp(before, after) != 0 && !is_unknown(runs, before, after))
          KS_APPEND(diff->setup, (ks_setup_change){topic, key, before, after});
      }
  ks_map_free(&seen);
  for (size_t run = 0; run < runs->count; run++) free(setups[run].at);
  free(setups);
}
