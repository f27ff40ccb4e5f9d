#include "analysis/gpu_memory.h"

static int by_transfer_time(const void *a, const void *b) {
  const ks_gpu_transfer *left = a, *right = b;
  return ks_descending(left->seconds, right->seconds);
}

ks_gpu_transfers ks_gpu_transfers_of(const ks_profile *profile) {
  ks_gpu_transfers all = {0};
  ks_map places = {0};
  KS_EACH_ROW (row, profile, gpu_copies) {
    if (!row->is_large || row->node == KS_NO_NODE) continue;
    const ks_node *node = &profile->nodes.at[row->node];
    const char *direction = node->kind == KS_GPU_COPY ? node->name : "Memcpy"; // if filtered out
    size_t *place = ks_map_at(&places, (ks_key){direction, .second = row->memory});
    KS_APPEND_ONCE(all, place, (ks_gpu_transfer){direction, .memory = row->memory});
    ks_gpu_transfer *sum = &all.at[*place - 1];
    sum->seconds += row->seconds;
    sum->calls += row->calls;
    sum->bytes += row->bytes;
  }
  ks_map_free(&places);
  KS_SORT(all, by_transfer_time);
  return all;
}

static int by_stall(const void *a, const void *b) {
  const ks_migrated_view *left = a, *right = b;
  return ks_descending(left->sum.seconds, right->sum.seconds);
}

ks_migrated_views ks_migrated_views_of(const ks_profile *profile) {
  ks_migrated_views all = {0};
  ks_map places = {0};
  KS_EACH_ROW (row, profile, gpu_migrations) {
    size_t *place = ks_map_at(&places, (ks_key){.first = row->view});
    KS_APPEND_ONCE(all, place, (ks_migrated_view){.sum = {KS_NO_NODE, .view = row->view}});
    ks_migrated_view *view = &all.at[*place - 1];
    view->sum.seconds += row->seconds;
    view->sum.to_device += row->to_device;
    view->sum.to_host += row->to_host;
    view->sum.gpu_faults += row->gpu_faults;
    view->sum.cpu_faults += row->cpu_faults;
    view->sum.turns += row->turns;
    if (row->node == KS_NO_NODE || row->seconds < view->longest_wait) continue;
    view->sum.node = row->node;
    view->longest_wait = row->seconds;
  }
  ks_map_free(&places);
  KS_SORT(all, by_stall);
  return all;
}
