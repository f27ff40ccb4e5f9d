#include "connectors/ranges.h"

#include "connectors/connector.h"

static bool is_pushed(ks_kind kind) { return ks_is_kernel(kind) || kind == KS_REGION; }
static bool is_started(ks_kind kind) { return kind == KS_SECTION || kind == KS_FENCE; }

static void begin(void *context, const ks_event *event, uint64_t *range) {
  const ks_annotator *vendor = context;
  if (is_pushed(event->timer->kind)) vendor->push(event->timer->label);
  if (is_started(event->timer->kind)) *range = vendor->start(event->timer->label);
}

static void end(void *context, const ks_event *event, uint64_t *range) {
  const ks_annotator *vendor = context;
  if (is_pushed(event->timer->kind)) vendor->pop();
  if (is_started(event->timer->kind)) vendor->stop(*range);
}

static void instant(void *context, const ks_event *event) {
  const ks_annotator *vendor = context;
  if (event->timer->kind == KS_MARK) vendor->mark(event->timer->label);
}

void ks_ranges_mark_start(const ks_annotator *vendor) {
  if (vendor->name_thread) vendor->name_thread("Application Main Thread");
  vendor->mark("Kokkos::Initialization Complete");
}

bool ks_ranges_start(const ks_annotator *vendor, ks_error *error) {
  ks_listener listener = {
      .context = (void *)vendor, .begin = begin, .end = end, .instant = instant};
  if (!ks_connector_listen(listener, KS_UNFENCED_BY_DEFAULT, error)) return false;
  ks_ranges_mark_start(vendor);
  return true;
}

void ks_ranges_stop(const ks_annotator *vendor) { vendor->mark("Kokkos::Finalization Complete"); }
