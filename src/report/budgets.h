// The verdicts on a file of limits.
#pragma once

#include "analysis/budgets.h"
#include "base/buffer.h"

typedef struct {
  const char *name, *summary;
  // `flaw` says why the profile itself fails, or is NULL.
  void (*write)(ks_buffer *out, const ks_budgets *budgets, const ks_profile *profile,
                const char *flaw);
} ks_budget_format;

enum { KS_BUDGET_FORMAT_COUNT = 2 };
extern const ks_budget_format ks_budget_formats[KS_BUDGET_FORMAT_COUNT];

size_t ks_breach_count(const ks_budgets *budgets);
