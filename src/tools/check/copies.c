// Deep copies whose two ends overlap. Kokkos gives the span of a View, gaps included, so two
// columns of one matrix seem to overlap. It copies Views with gaps by a kernel, and that kernel
// clears the suspicion. Contiguous Views that overlap make it throw or abort instead.
#include "tools/check/checks.h"

#include "base/text.h"

static bool spans_overlap(const ks_copy *copy) {
  uintptr_t to = (uintptr_t)copy->to, from = (uintptr_t)copy->from;
  return to && from && to != from && KS_MAX(to, from) - KS_MIN(to, from) < copy->bytes &&
         strcmp(copy->route.to_space, copy->route.from_space) == 0 &&
         !ks_is_scalar_label(copy->route.from_label) && !ks_is_scalar_label(copy->route.to_label);
}

static ks_fault fault_of(const ks_timer *copy) {
  return (ks_fault){KS_WARN_CHECK_OVERLAPPING_COPY, copy->label, copy->parent, 1};
}

void ks_copies_begin(ks_copy_watch *watch, const ks_event *event, uint64_t *note) {
  const ks_timer *timer = event->timer;
  if (event->copy && spans_overlap(event->copy)) {
    if (!*note) *note = (uintptr_t)ks_fault_reserve(fault_of(timer));
    *watch = (ks_copy_watch){timer, (ks_warning_count *)*note};
    if (watch->warning) KS_ADD(watch->warning->count, 1);
  } else if (watch->suspect && ks_is_kernel(timer->kind) &&
             ks_starts_with(timer->label, "Kokkos::ViewCopy")) {
    if (watch->warning) KS_ADD(watch->warning->count, -(uint64_t)1);
    watch->suspect = NULL;
  }
}

void ks_copies_end(ks_copy_watch *watch, const ks_event *event) {
  if (event->timer != watch->suspect) return;
  watch->suspect = NULL;
  if (watch->warning)
    ks_fault_tell(fault_of(event->timer));
  else
    ks_fault_report(fault_of(event->timer));
}
