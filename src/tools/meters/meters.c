#include "tools/meters/meters.h"

#include "base/intern.h"
#include "base/spelling.h"
#include "job/environment.h"
#include "profile/metrics.h"
#include "record/measures.h"
#include "toolkit/tool.h"
#include "tools/meters/counters.h"
#include "tools/meters/events.h"
#include "tools/meters/probes.h"
#include "tools/meters/request.h"

#include <math.h>

#define GROUP "Meters"

enum { TOTAL, LEAST, MOST, SQUARES, FIGURE_COUNT, NOT_METERED = 1 };

typedef struct {
  ks_meter_column column;
  const ks_gauge *gauges[FIGURE_COUNT];
  _Atomic bool is_flagged;
} meter;

// One for each timer, and so with one writer at a time.
typedef struct {
  uint64_t *at_begin;
  double *gains;
  ks_reading *(*readings)[FIGURE_COUNT]; // by meter; NULL until there is a value
  bool has_begun;                        // with a reading
} account;

static KS_ARRAY(meter) meters;
static ks_strings tried;
static unsigned slot_count;

// Readings are of the whole process, so a worker's would repeat those of the frame that it serves.
static bool is_metered(const ks_timer *timer) {
  if (timer->is_transient) return false;
  for (; timer; timer = timer->parent)
    if (timer->kind == KS_OMP && timer->parent &&
        (timer->parent->proxy_for || timer->parent->kind == KS_OMP))
      return false;
  return true;
}

static KS_NOINLINE uint64_t open_account(const ks_timer *timer) {
  size_t slots = slot_count * sizeof(uint64_t);
  account *own =
      is_metered(timer)
          ? ks_recorder_take(sizeof *own + 2 * slots + meters.count * sizeof *own->readings)
          : NULL;
  if (!own) return NOT_METERED;
  char *rest = (char *)(own + 1);
  *own = (account){(void *)rest, (void *)(rest + slots), (void *)(rest + 2 * slots), false};
  return (uintptr_t)own;
}

static void begin(void *context, const ks_event *event, uint64_t *note) {
  if (!*note) *note = open_account(event->timer);
  if (*note == NOT_METERED) return;
  account *own = (account *)*note;
  uint64_t *slots = own->at_begin;
  memset(slots, 0, slot_count * sizeof *slots);
  ks_probes_read(slots, true);
  own->has_begun = ks_counters_read(slots);
}

static void store(ks_reading **reading, const ks_gauge *gauge, ks_timer *timer, double value,
                  bool replaces) {
  if (!gauge || isnan(value)) return;
  if (*reading)
    KS_SET((*reading)->value,
           replaces ? value : ks_merged(gauge->rule, KS_GET((*reading)->value), value));
  else
    *reading = ks_gauge_record(gauge, timer, value);
}

static void update(meter *m, ks_reading **readings, ks_timer *timer, const double *gains,
                   const double *of_call, const uint64_t *now) {
  if (m->column.is_level) {
    store(&readings[TOTAL], m->gauges[TOTAL], timer, (double)now[m->column.terms[0].slot], false);
    return;
  }
  bool is_estimate = false;
  store(&readings[TOTAL], m->gauges[TOTAL], timer, ks_column_value(&m->column, gains, &is_estimate),
        true);
  if (is_estimate && !KS_GET(m->is_flagged) && !atomic_exchange(&m->is_flagged, true))
    ks_recorder_warn(KS_WARN_METER_MULTIPLEXED, m->column.name);
  if (!m->gauges[LEAST]) return;
  double value = ks_column_value(&m->column, of_call, &is_estimate);
  for (size_t i = LEAST; i < FIGURE_COUNT; i++)
    store(&readings[i], m->gauges[i], timer, i == SQUARES ? value * value : value, false);
}

static void end(void *context, const ks_event *event, uint64_t *note) {
  if (*note <= NOT_METERED) return;
  uint64_t now[KS_MOST_SLOTS];
  memset(now, 0, slot_count * sizeof *now);
  account *own = (account *)*note;
  if (!own->has_begun || !ks_counters_read(now)) {
    ks_recorder_warn(KS_WARN_COUNTERS_UNREAD, "");
    return;
  }
  ks_probes_read(now, false);
  double of_call[KS_MOST_SLOTS];
  for (size_t i = 0; i < slot_count; i++)
    own->gains[i] += of_call[i] = (double)(int64_t)(now[i] - own->at_begin[i]);
  KS_EACH (m, meters)
    update(m, own->readings[m - meters.at], event->timer, own->gains, of_call, now);
}

static ks_warning_id open_column(const char *name, const ks_options *options,
                                 ks_meter_column *column) {
  *column = (ks_meter_column){.name = name};
  return ks_probed_meter_named(name) ? ks_probe_open(name, options, column)
                                     : ks_counter_open(name, column);
}

static bool add_meter(const char *name, const ks_options *options) {
  const ks_probed_meter *probed = ks_probed_meter_named(name);
  if (ks_name_index(name, &tried) >= 0 || (probed && probed->is_of_node && !ks_job_leads_node()))
    return true;
  KS_APPEND(tried, name);
  meter added = {0};
  ks_warning_id lack = open_column(name, options, &added.column);
  if (lack) ks_recorder_warn(lack, name);
  if (lack) return false;
  bool is_level = added.column.is_level, is_hidden = probed && probed->is_hidden;
  added.gauges[TOTAL] = ks_gauge_like(&(ks_gauge){.name = name,
                                                  .unit = added.column.unit,
                                                  .group = is_hidden ? "" : GROUP,
                                                  .rule = is_level ? KS_MERGE_MAX : KS_MERGE_SUM,
                                                  .is_inclusive = true});
  KS_APPEND(meters, added);
  return true;
}

static void add_spread(meter *m) {
  static const ks_merge_rule rules[FIGURE_COUNT] = {[LEAST] = KS_MERGE_MIN, [MOST] = KS_MERGE_MAX};
  for (size_t i = LEAST; i < FIGURE_COUNT && !m->column.is_level; i++)
    if (!m->gauges[i])
      m->gauges[i] =
          ks_gauge_create("", ks_spread_metric(m->column.name, rules[i]), m->column.unit, rules[i]);
}

static const ks_meter_column *column_named(const char *name) {
  KS_EACH (m, meters)
    if (strcmp(m->column.name, name) == 0) return &m->column;
  return NULL;
}

static void add_quotient(const ks_metric *quotient) {
  const ks_meter_column *dividend = column_named(quotient->dividend);
  if (!dividend ||
      (!column_named(quotient->divisor) && strcmp(quotient->divisor, KS_NODE_TIME) != 0))
    return;
  ks_gauge_like(
      &(ks_gauge){.name = quotient->name,
                  .unit = quotient->unit ? quotient->unit : ks_format("%s/s", dividend->unit),
                  .group = GROUP,
                  .is_inclusive = true,
                  .dividend = quotient->dividend,
                  .divisor = quotient->divisor});
}

bool ks_meters_add(const char *list, bool with_spread, const ks_options *options, ks_error *error) {
  ks_meter_request request = {0};
  bool speaks = ks_is_first_rank(), listens = meters.count > 0;
  if (!ks_meter_request_add(&request, list, error) && speaks) ks_say("%s", error->text);
  size_t absent = 0;
  KS_EACH (name, request.measured) absent += !add_meter(*name, options);
  ks_event_look_ups_end();
  KS_EACH (quotient, request.quotients) add_quotient(quotient);
  KS_EACH (m, meters)
    if (with_spread) add_spread(m);
  if (absent && speaks)
    ks_say("%zu of %zu meters cannot be had here; the report will say why", absent,
           request.measured.count);
  ks_meter_request_free(&request);
  slot_count = ks_slot_count();
  return listens || !meters.count ||
         ks_recorder_listen((ks_listener){.begin = begin, .end = end, .hears_mpi = true}, error);
}

static bool check(const ks_options *options, ks_error *error) {
  ks_meter_request request = {0};
  bool good = ks_meter_request_add(&request, options->meters, error) ||
              KS_FAIL(error, "--meters: %s", error->text);
  ks_meter_request_free(&request);
  return good;
}

static bool start(const ks_options *options, ks_error *error) {
  return ks_meters_add(options->meters, false, options, error);
}

const ks_tool ks_tool_meters = {
    .name = "meters",
    .summary = "Adds CPU time, memory and counters to every node: see --meters, which also "
               "switches it on.",
    .check = check,
    .start = start,
};
