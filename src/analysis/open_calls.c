#include "analysis/open_calls.h"

#include "base/buffer.h"

enum { MOST_SHOWN = 4 };

static int by_rank(const void *a, const void *b) {
  const ks_mpi_open_row *left = a, *right = b;
  int order = ks_descending((double)right->rank, (double)left->rank);
  return order ? order : ks_descending((double)right->peer, (double)left->peer);
}

const char *ks_awaited_peers(const ks_profile *profile, uint32_t node) {
  KS_ARRAY(ks_mpi_open_row) calls = {0};
  KS_EACH_ROW (call, profile, mpi_open)
    if (call->node == node) KS_APPEND(calls, *call);
  KS_SORT(calls, by_rank);
  ks_buffer text = {0};
  for (size_t i = 0; i < calls.count && i < MOST_SHOWN; i++) {
    const ks_mpi_open_row *call = &calls.at[i];
    ks_printf(&text, i ? ", rank %lld for " : "rank %lld waits for ", (long long)call->rank);
    if (call->peer < 0)
      ks_put(&text, "any rank");
    else
      ks_printf(&text, "rank %lld", (long long)call->peer);
    if (call->among_others) ks_put(&text, " or others");
  }
  if (calls.count > MOST_SHOWN) ks_printf(&text, ", and %zu more", calls.count - MOST_SHOWN);
  free(calls.at);
  return ks_buffer_intern(&text);
}
