#pragma once

#include "analysis/names.h"
#include "base/buffer.h"
#include "base/diagnostics.h"

// A quoted field that is valid UTF-8 on one line, and that no spreadsheet takes for a formula.
void ks_put_csv_text(ks_buffer *out, const char *text);
// The last columns of a profile's CSV say that a row's times are sums, and over how many ranks.
#define KS_CSV_SUM_TITLES ",over_ranks,summed_ranks\n"
static inline void ks_put_csv_sum(ks_buffer *out, double ranks) {
  ks_printf(out, ",sum,%.0f\n", ranks);
}
// The table that --table names, or NULL.
const ks_table_shape *ks_table_named(const char *name, ks_error *error);
void ks_put_csv_table(ks_buffer *out, ks_names *names, const ks_table_shape *shape);
