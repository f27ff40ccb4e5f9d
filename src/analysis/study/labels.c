// One row for each label of a study, though it may be spelled differently from run to run.
#include "analysis/study/stages.h"

#include "analysis/likeness.h"
#include "base/printable.h"

#include <math.h>

enum { MOST_LABELS = 2000 };

typedef struct {
  const ks_digest_label *costliest;
  double share;          // the largest that it has of a run
  KS_ARRAY(size_t) runs; // that have it, in order
  size_t joined;         // the spelling that it is one with, or its own index
  size_t row;
  bool is_loose;
} spelling;

typedef KS_ARRAY(spelling) spellings;

static spellings spellings_of(ks_study *study) {
  spellings all = {0};
  ks_map places = {0};
  KS_EACH (run, study->runs)
    KS_EACH (label, run->labels) {
      size_t *place = ks_map_at(&places, (ks_key){label->label, label->kind_name, label->kind});
      KS_APPEND_ONCE(all, place, (spelling){.costliest = label, .joined = all.count});
      spelling *its = &all.at[label->row = *place - 1];
      KS_APPEND(its->runs, (size_t)(run - study->runs.at));
      if (label->seconds / run->elapsed <= its->share) continue;
      its->share = label->seconds / run->elapsed;
      its->costliest = label;
    }
  ks_map_free(&places);
  return all;
}

// How many runs have both, or with `series` how many runs are in series that have both.
static size_t runs_with_both(const spelling *a, const spelling *b, size_t runs,
                             const size_t *series) {
  enum { HAS_A = 1, HAS_B = 2, HAS_BOTH = 3 };
  char *marks = ks_zeroed(runs, 1);
  KS_EACH (run, a->runs) marks[series ? series[*run] : *run] |= HAS_A;
  KS_EACH (run, b->runs) marks[series ? series[*run] : *run] |= HAS_B;
  size_t count = 0;
  for (size_t run = 0; run < runs; run++) count += marks[series ? series[run] : run] == HAS_BOTH;
  free(marks);
  return count;
}

static int ascending(const void *a, const void *b) {
  return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static void join(spellings *all, spelling *first, spelling *other) {
  size_t kept = 0;
  KS_EACH (run, other->runs) KS_APPEND(first->runs, *run);
  KS_SORT(first->runs, ascending);
  KS_EACH (run, first->runs)
    if (!kept || first->runs.at[kept - 1] != *run) first->runs.at[kept++] = *run;
  first->runs.count = kept;
  if (other->share > first->share) first->costliest = other->costliest;
  first->share = fmax(first->share, other->share);
  first->is_loose = true;
  other->joined = (size_t)(first - all->at);
}

// As in a diff: labels that some runs of a series lack become one if they are alike and stand in
// for each other. All that are alike are added up then, since nothing says which stands for which.
static void match_at(spellings *all, const ks_grouping *series, int level) {
  size_t runs = series->runs;
  enum { STANDS_IN = 1, SUFFICES = 2, BOTH = 3 };
  ks_map firsts = {0}, traits = {0};
  KS_ARRAY(spelling *) pairs = {0};
  KS_EACH (one, *all) {
    const ks_digest_label *label = one->costliest;
    if (&all->at[one->joined] != one || label->kind == KS_FUNCTION ||
        one->runs.count == runs_with_both(one, one, runs, series->of))
      continue;
    ks_node node = {.kind = label->kind, .kind_name = label->kind_name, .name = label->label};
    size_t *place = ks_map_at(&firsts, ks_likeness_key(&node, level));
    if (!*place) *place = one->joined + 1;
    spelling *first = &all->at[*place - 1];
    bool stands_in =
        !runs_with_both(first, one, runs, NULL) && runs_with_both(first, one, runs, series->of);
    *ks_map_at(&traits, (ks_key){.first = first}) |=
        (stands_in ? STANDS_IN : 0) | (ks_likeness_suffices(&node, level) ? SUFFICES : 0);
    if (first == one) continue;
    KS_APPEND(pairs, first);
    KS_APPEND(pairs, one);
  }
  for (size_t i = 0; i < pairs.count; i += 2)
    if (*ks_map_at(&traits, (ks_key){.first = pairs.at[i]}) == BOTH)
      join(all, pairs.at[i], pairs.at[i + 1]);
  free(pairs.at);
  ks_map_free(&firsts);
  ks_map_free(&traits);
}

static int by_share(const void *a, const void *b) {
  const spelling *left = *(const spelling *const *)a, *right = *(const spelling *const *)b;
  int order = ks_descending(left->share, right->share);
  return order ? order : (left > right) - (left < right);
}

static void make_rows(ks_study *study, spellings *all) {
  KS_ARRAY(spelling *) order = {0};
  KS_EACH (one, *all)
    if (&all->at[one->joined] == one) KS_APPEND(order, one);
  KS_SORT(order, by_share);
  for (size_t row = 0; row < order.count; row++) {
    const ks_digest_label *label = order.at[row]->costliest;
    order.at[row]->row = row;
    if (row < MOST_LABELS)
      KS_APPEND(study->labels, (ks_study_label){label->kind, ks_printable(label->kind_name),
                                                label->name, label->site, order.at[row]->is_loose});
  }
  if (order.count > MOST_LABELS)
    ks_study_note(study, "Of %zu labels, the %d costliest are studied.", order.count, MOST_LABELS);
  free(order.at);
}

void ks_find_study_labels(ks_study *study) {
  spellings all = spellings_of(study);
  ks_grouping series = ks_grouped_by_role(study, KS_SPLITS_SERIES);
  for (int level = 1; level < KS_LIKENESS_LEVELS; level++) match_at(&all, &series, level);
  free(series.of);
  make_rows(study, &all);
  KS_EACH (run, study->runs) {
    size_t kept = 0;
    KS_EACH (label, run->labels) {
      while (all.at[label->row].joined != label->row) label->row = all.at[label->row].joined;
      label->row = all.at[label->row].row;
      if (label->row < study->labels.count) run->labels.at[kept++] = *label;
    }
    run->labels.count = kept;
  }
  KS_EACH (one, all) free(one->runs.at);
  free(all.at);
}
