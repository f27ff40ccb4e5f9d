// papi: kernels, regions, copies and sections as PAPI's high-level regions.
#include "base/intern.h"
#include "base/json.h"
#include "connectors/connector.h"
#include "connectors/papi_regions.h"
#include "toolkit/tool.h"

static const char title[] = "PAPI Connector";
static const char *const prefixes[KS_KIND_COUNT] = {
    [KS_FOR] = "kokkosp_parallel_for",      [KS_REDUCE] = "kokkosp_parallel_reduce",
    [KS_SCAN] = "kokkosp_parallel_scan",    [KS_SINGLE] = "kokkosp_single",
    [KS_REGION] = "kokkosp_profile_region", [KS_COPY] = "kokkosp_deep_copy"};

typedef struct {
  const ks_timer *timer;
  const char *name;
} naming;

static const char *plain_name(const ks_timer *timer) {
  static _Atomic unsigned sections;
  if (timer->kind == KS_SECTION) return ks_format("%s:%u", timer->label, sections++);
  if (timer->kind == KS_COPY) return prefixes[KS_COPY];
  return ks_format("%s:%s", prefixes[timer->kind], timer->label);
}

// PAPI pastes names into its JSON as they are, so they go to it escaped.
static void make_name(void *argument) {
  naming *asked = argument;
  ks_buffer quoted = {0};
  ks_json_string(&quoted, plain_name(asked->timer));
  asked->name = ks_intern_bytes(quoted.bytes + 1, quoted.size - 2);
  ks_buffer_free(&quoted);
}

static uint64_t name_as_note(const ks_timer *timer) {
  naming asked = {timer, NULL};
  ks_guarded(make_name, &asked);
  return (uintptr_t)asked.name;
}

static void begin(void *context, const ks_event *event, uint64_t *note) {
  const ks_timer *timer = event->timer;
  if (timer->kind == KS_SECTION) ks_papi_end(timer); // if another thread stopped it last
  if (!*note && prefixes[timer->kind]) *note = name_as_note(timer);
  if (*note) ks_papi_begin(timer, (const char *)*note);
}

static void end(void *context, const ks_event *event, uint64_t *note) { ks_papi_end(event->timer); }

static void instant(void *context, const ks_event *event) {
  if (event->timer->kind == KS_MARK) ks_papi_read_innermost();
}

static void section(void *context, const ks_event *event, uint64_t *note, bool is_created) {
  if (is_created) *note = name_as_note(event->timer);
}

static bool start(const ks_options *options, ks_error *error) {
  ks_listener listener = {.begin = begin, .end = end, .instant = instant, .section = section};
  if (!ks_papi_open(error) || !ks_connector_listen(listener, KS_FENCED_BY_DEFAULT, error))
    return false;
  ks_connector_greet(title);
  return true;
}

static void stop(void) {
  ks_papi_end_all();
  ks_connector_take_leave(title);
}

const ks_tool ks_tool_papi = {
    .name = "papi",
    .summary =
        "Has PAPI count the events in PAPI_EVENTS for each kernel, region, copy and section.",
    .start = start,
    .stop = stop,
};
