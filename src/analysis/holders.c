#include "analysis/holders.h"

#include "base/text.h"

#include <string.h>

static int by_size(const void *a, const void *b) {
  const ks_holder *left = a, *right = b;
  int order = ks_descending(left->bytes, right->bytes);
  return order ? order : strcmp(left->name, right->name);
}

ks_holders ks_holders_sorted(const ks_holders *holders) {
  ks_holders sorted = {0};
  KS_EACH (holder, *holders) KS_APPEND(sorted, *holder);
  KS_SORT(sorted, by_size);
  return sorted;
}

// Parents come first, so the later of two nodes is never the ancestor.
static uint32_t common_ancestor(const ks_profile *profile, uint32_t a, uint32_t b) {
  while (a != b && a != KS_NO_NODE && b != KS_NO_NODE) {
    uint32_t *later = a > b ? &a : &b;
    *later = profile->nodes.at[*later].parent;
  }
  return a == b ? a : KS_NO_NODE;
}

ks_holders ks_holders_by_label(const ks_holders *holders, const ks_profile *profile) {
  ks_holders sums = {0};
  ks_map places = {0};
  KS_EACH (holder, *holders) {
    size_t *place = ks_map_at(&places, (ks_key){.first = holder->name});
    KS_APPEND_ONCE(sums, place, (ks_holder){.name = holder->name, .node = holder->node});
    ks_holder *sum = &sums.at[*place - 1];
    *sum = (ks_holder){sum->name, common_ancestor(profile, sum->node, holder->node),
                       sum->bytes + holder->bytes, sum->count + holder->count};
  }
  ks_map_free(&places);
  KS_SORT(sums, by_size);
  return sums;
}

ks_holders ks_holders_left_live(const ks_space *space, const ks_profile *profile, double *bytes) {
  ks_holders holders = ks_holders_by_label(&space->left_live, profile);
  size_t kept = 0;
  *bytes = space->live;
  KS_EACH (holder, holders) {
    if (ks_is_kokkos_buffer(holder->name))
      *bytes -= holder->bytes;
    else
      holders.at[kept++] = *holder;
  }
  holders.count = kept;
  return holders;
}

bool ks_is_kokkos_buffer(const char *label) {
  return ks_starts_with(label, "Kokkos::") &&
         (strcasestr(label, "scratch") || strstr(label, "Internal") ||
          strstr(label, "ConstantMem"));
}
