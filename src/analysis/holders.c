#include "analysis/holders.h"

#include "base/text.h"

#include <string.h>

static int by_size(const void *a, const void *b) {
  const ks_holder *left = a, *right = b;
  int order = ks_descending(left->bytes, right->bytes);
  return order ? order : strcmp(left->name, right->name);
}

ks_holders ks_holders_sorted(const ks_holders *holders, bool by_label) {
  ks_holders sorted = {0};
  KS_EACH (holder, *holders) KS_APPEND(sorted, *holder);
  KS_SORT(sorted, by_size);
  if (!by_label) return sorted;

  // The largest holder of a label comes first, and lends its node to the sum.
  ks_map places = {0};
  size_t kept = 0;
  KS_EACH (holder, sorted) {
    size_t *place = ks_map_at(&places, (ks_key){.first = holder->name});
    if (*place) {
      sorted.at[*place - 1].bytes += holder->bytes;
      sorted.at[*place - 1].count += holder->count;
    } else {
      sorted.at[kept] = *holder;
      *place = ++kept;
    }
  }
  ks_map_free(&places);
  sorted.count = kept;
  KS_SORT(sorted, by_size);
  return sorted;
}

bool ks_is_kokkos_buffer(const char *label) {
  return ks_starts_with(label, "Kokkos::") &&
         (strcasestr(label, "scratch") || strstr(label, "Internal") ||
          strstr(label, "ConstantMem"));
}
