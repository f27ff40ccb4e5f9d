#include "profile/rank_groups.h"

#include <math.h>

enum { MOST_SINGLE_RANKS = 1024, MOST_ROWS = 192, GROUPS = 48, EXTREMES = 8, MOST_SPANS = 128 };
#define CLOSEST 0.04 // of the run

static const ks_table_id folded_tables[] = {KS_TABLE_ranks,        KS_TABLE_rank_nodes,
                                            KS_TABLE_rank_samples, KS_TABLE_rank_windows,
                                            KS_TABLE_rounds,       KS_TABLE_mpi_peers};

static int by_work(const void *a, const void *b) {
  const ks_ranks_row *left = *(const ks_ranks_row *const *)a,
                     *right = *(const ks_ranks_row *const *)b;
  int order = ks_descending(ks_rank_work(left), ks_rank_work(right));
  return order ? order : ks_descending((double)right->rank, (double)left->rank);
}

typedef KS_ARRAY(const ks_ranks_row *) rank_rows;

static rank_rows busiest_first(const ks_profile *profile) {
  rank_rows rows = {0};
  KS_EACH_ROW (row, profile, ranks) KS_APPEND(rows, row);
  KS_SORT(rows, by_work);
  return rows;
}

static double distance(const ks_ranks_row *a, const ks_ranks_row *b) {
  double of_a = KS_MAX(a->ranks, 1), of_b = KS_MAX(b->ranks, 1);
  return fmax(fabs(ks_rank_work(a) - ks_rank_work(b)),
              fmax(fabs(a->kernels / of_a - b->kernels / of_b),
                   fabs(a->device_busy / of_a - b->device_busy / of_b)));
}

// Each row joins the first leader within reach, and the reach doubles until few enough lead.
uint32_t *ks_group_ranks(const ks_profile *profile, size_t most, size_t *count) {
  rank_rows rows = busiest_first(profile), leaders = {0};
  uint32_t *groups = ks_zeroed(rows.count, sizeof *groups);
  double reach = fmax(CLOSEST * profile->run.elapsed, 1e-9);
  for (size_t i = 0; i < rows.count; i++) {
    uint32_t group = 0;
    while (group < leaders.count && distance(leaders.at[group], rows.at[i]) > reach) group++;
    if (group == leaders.count) KS_APPEND(leaders, rows.at[i]);
    groups[rows.at[i] - KS_ROW(profile, ranks, 0)] = group;
    if (leaders.count > most) reach *= 2, leaders.count = 0, i = SIZE_MAX;
  }
  *count = leaders.count;
  free(rows.at);
  free(leaders.at);
  return groups;
}

static void add_span(ks_ranks *members, double first, double count) {
  if (first < 0 || count < 1 || first + count > KS_MAX_RANK) return;
  ks_rank_span span = {(int)first, (int)(first + count) - 1};
  if (ks_ranks_overlap(members, &(ks_ranks){.spans = {.at = &span, .count = 1}, .count = 1}) < 0)
    ks_ranks_add(members, span);
}

void ks_add_members(ks_ranks *members, const ks_profile *profile, const ks_ranks_row *row) {
  if (row->ranks > 1)
    KS_EACH_ROW (span, profile, rank_groups)
      if (span->rank == row->rank)
        add_span(members, (double)span->rank + (double)span->offset, span->count);
  ks_ranks_include(members, (int)row->rank);
}

const ks_ranks_row *ks_row_of_rank(const ks_profile *profile, int rank) {
  KS_EACH_ROW (span, profile, rank_groups) {
    int64_t offset = rank - span->rank;
    if (offset >= span->offset && (double)offset < (double)span->offset + span->count)
      return KS_FIND_ROW(profile, ranks, .rank = span->rank);
  }
  return KS_FIND_ROW(profile, ranks, .rank = rank);
}

static void fold_table(ks_tables *tables, ks_table_id table, const ks_map *leaders) {
  size_t rank = ks_table_has_windows(&ks_table_shapes[table]); // its column
  ks_tables old = ks_table_take(tables, table);
  for (size_t index = 0; index < ks_row_count(&old, table); index++) {
    ks_datum *row = ks_row_at(&old, table, index);
    const size_t *leader = ks_map_find(leaders, (ks_key){.number = (uint64_t)row[rank].number});
    if (leader) row[rank].number = (int64_t)*leader;
    ks_row_add(tables, table, row);
  }
  ks_tables_free(&old);
}

// Rank 0 stays apart too, since it often has duties of its own.
void ks_fold_ranks(ks_profile *profile) {
  if (profile->ranks.count <= MOST_SINGLE_RANKS || KS_ROW_COUNT(profile, ranks) <= MOST_ROWS)
    return;
  size_t count;
  uint32_t *groups = ks_group_ranks(profile, GROUPS, &count);
  rank_rows rows = busiest_first(profile);
  ks_ranks members[GROUPS] = {0};
  int64_t leader[GROUPS];
  ks_map leaders = {0};
  for (size_t i = 0; i < rows.count; i++) {
    const ks_ranks_row *row = rows.at[i];
    if (row->ranks <= 1 && (i < EXTREMES || i + EXTREMES >= rows.count || row->rank == 0)) continue;
    uint32_t group = groups[row - KS_ROW(profile, ranks, 0)];
    if (!members[group].count) leader[group] = row->rank;
    *ks_map_at(&leaders, (ks_key){.number = (uint64_t)row->rank}) = (size_t)leader[group];
    ks_add_members(&members[group], profile, row);
  }
  for (size_t i = 0; i < KS_COUNT(folded_tables); i++)
    fold_table(&profile->tables, folded_tables[i], &leaders);
  ks_table_clear(&profile->tables, KS_TABLE_rank_groups);
  for (size_t group = 0; group < count; group++) {
    for (size_t i = 0; i < KS_MIN(members[group].spans.count, MOST_SPANS); i++) {
      ks_rank_span span = members[group].spans.at[i];
      KS_ADD_ROW(profile, rank_groups, leader[group], span.first - leader[group],
                 span.last - span.first + 1);
    }
    free(members[group].spans.at);
  }
  ks_map_free(&leaders);
  free(rows.at);
  free(groups);
}
