#include "analysis/one_rank.h"

#include "analysis/account.h"
#include "analysis/invert.h"
#include "base/intern.h"
#include "base/units.h"
#include "profile/rank_groups.h"

#include <math.h>

static uint32_t *add_nodes(ks_profile *excerpt, const ks_profile *profile, const ks_ranks_row *own,
                           int rank) {
  uint32_t *new_index = ks_zeroed(profile->nodes.count, sizeof *new_index);
  KS_EACH (node, profile->nodes) {
    uint32_t index = ks_index_of(profile, node),
             parent = node->parent == KS_NO_NODE ? KS_NO_NODE : new_index[node->parent];
    const ks_rank_nodes_row *row =
        KS_FIND_ROW(profile, rank_nodes, .rank = own->rank, .node = index);
    new_index[index] = KS_NO_NODE;
    if (!row || (parent == KS_NO_NODE && node->parent != KS_NO_NODE)) continue;
    new_index[index] = ks_profile_node(excerpt, parent, node->kind_name, node->name);
    ks_node *added = &excerpt->nodes.at[new_index[index]];
    double time = row->time / own->ranks, device_time = row->device_time / own->ranks;
    added->route = node->route;
    added->is = (ks_figures){.calls = round(row->calls / own->ranks),
                             .time = time,
                             .self = row->self / own->ranks,
                             .min = node->is.min,
                             .max = fmin(node->is.max, time),
                             .device_time = device_time,
                             .device_self =
                                 device_time * ks_ratio(node->is.device_self, node->is.device_time),
                             .on_host = node->is.on_host,
                             .host_time = time * ks_ratio(node->is.host_time, node->is.time),
                             .device_id = node->is.device_id,
                             .rank_time = ks_spread_of(time, rank),
                             .rank_device_time = ks_spread_of(device_time, rank)};
  }
  return new_index;
}

static bool is_own_row(const ks_table_shape *shape, ks_datum *row, const ks_ranks_row *own,
                       int rank) {
  bool is_own = false;
  for (size_t column = 0; column < shape->width; column++) {
    ks_column_type type = shape->columns[column].type;
    if (type == KS_COLUMN_RANK && (is_own = row[column].number == own->rank))
      row[column].number = rank;
    if (type == KS_COLUMN_SUM || type == KS_COLUMN_TICKS) row[column].value /= own->ranks;
  }
  return is_own;
}

// Call sites are kept only for all ranks together, and serve as shares.
static ks_tables own_tables(const ks_profile *profile, const ks_ranks_row *own, int rank) {
  ks_tables tables = {0};
  for (ks_table_id table = 0; table < KS_TABLE_COUNT; table++) {
    const ks_table_shape *shape = &ks_table_shapes[table];
    bool is_common =
        table == KS_TABLE_stacks || table == KS_TABLE_locations || table == KS_TABLE_call_sites;
    for (size_t index = 0;
         index < ks_row_count(&profile->tables, table) && table != KS_TABLE_rank_groups; index++) {
      ks_datum row[KS_MOST_COLUMNS];
      memcpy(row, ks_row_at(&profile->tables, table, index), shape->width * sizeof *row);
      if (is_common || is_own_row(shape, row, own, rank)) ks_row_add(&tables, table, row);
    }
  }
  return tables;
}

bool ks_one_rank(ks_profile *excerpt, const ks_profile *profile, int rank, ks_error *error) {
  const ks_ranks_row *own = ks_row_of_rank(profile, rank);
  if (!ks_ranks_has(&profile->ranks, rank))
    return KS_FAIL(error, "the profile has no rank %d, only %s", rank,
                   ks_ranks_text(&profile->ranks));
  if (!own || own->ranks < 1)
    return KS_FAIL(error,
                   "the profile has no figures of rank %d alone; --format ranks shows what it has",
                   rank);
  *excerpt = ks_profile_like(profile);
  excerpt->ranks.count = 0, excerpt->ranks.spans.count = 0;
  ks_ranks_include(&excerpt->ranks, rank);
  excerpt->run.world_size = 1;
  excerpt->run.complete = profile->run.complete;
  KS_EACH (warning, profile->warnings)
    if (warning->rank == rank) ks_profile_add_warning(excerpt, *warning);
  excerpt->run.elapsed = excerpt->run.elapsed_sum = own->elapsed / own->ranks;
  excerpt->run.device_busy = own->device_busy / own->ranks;
  excerpt->run.device_span /= profile->ranks.count;
  excerpt->run.rss = (ks_spread){0};
  KS_EACH (setting, profile->metadata) ks_profile_add_metadata(excerpt, *setting);
  uint32_t *new_index = add_nodes(excerpt, profile, own, rank);
  ks_tables tables = own_tables(profile, own, rank);
  ks_tables_merge(&excerpt->tables, &tables, (ks_key_change){.nodes = new_index});
  ks_tables_free(&tables);
  free(new_index);
  KS_EACH_ROW (row, excerpt, rank_samples)
    KS_ADD_ROW(excerpt, samples, KS_NO_NODE, ks_intern(KS_MAIN_THREAD), row->state, row->stack,
               row->seconds, 1);
  excerpt->excerpt.of_ranks = profile->ranks.count;
  excerpt->excerpt.group_size = own->ranks;
  excerpt->excerpt.wait_share =
      1 - fmin(ks_ratio(ks_account_of(profile).mpi_transfer * own->ranks, own->mpi), 1);
  return true;
}
