#include "profile/snapshot.h"

#include "base/intern.h"
#include "profile/merge.h"
#include "profile/metrics.h"
#include "profile/snapshot_state.h"

#include <math.h>

static ks_setting setting_of(ks_arena_view view, const ks_pair *pair) {
  return (ks_setting){ks_arena_text(view, pair->key), ks_arena_text(view, KS_ACQUIRE(pair->value))};
}

void ks_snapshot_settings(ks_arena_view view, void (*visit)(void *context, ks_setting setting),
                          void *context) {
  KS_EACH_LISTED (ks_pair, pair, view, settings) visit(context, setting_of(view, pair));
}

ks_timer_place *ks_snapshot_place(const ks_snapshot_state *s, const ks_timer *pointer) {
  const ks_timer *timer = KS_FOLLOW(s->view, ks_timer, pointer);
  return timer && timer->number < s->timers.count ? &s->timers.at[timer->number] : NULL;
}

uint32_t ks_snapshot_node_of(const ks_snapshot_state *s, const ks_timer *pointer) {
  const ks_timer_place *place = ks_snapshot_place(s, pointer);
  return place ? place->node : KS_NO_NODE;
}

static ks_figures timed_figures(const ks_snapshot_state *s, const ks_timer *timer) {
  ks_figures figures = {.calls = (double)KS_GET(timer->calls)};
  if (figures.calls > 0) {
    double ticks = (double)KS_GET(timer->ticks), mean = ticks / figures.calls;
    double variance = KS_GET(timer->squared_ticks) / figures.calls - mean * mean;
    figures.time = ticks * s->tick_length;
    figures.max = (double)KS_GET(timer->longest) * s->tick_length;
    figures.min = fmin((double)KS_GET(timer->shortest) * s->tick_length, figures.max);
    figures.stddev = sqrt(fmax(variance, 0)) * s->tick_length;
  }
  uint64_t start = KS_GET(timer->start);
  if (start) {
    double so_far = s->end > start ? (double)(s->end - start) * s->tick_length : 0;
    ks_figures_add(
        &figures,
        &(ks_figures){.calls = 1, .time = so_far, .min = so_far, .max = so_far, .open = true});
  }
  return figures;
}

static void add_own_amounts(ks_figures *figures, const ks_timer *timer) {
  figures->bytes = (double)KS_GET(timer->copied);
  figures->allocations = (double)KS_GET(timer->allocations);
  figures->allocated = (double)KS_GET(timer->allocated);
  figures->net_bytes = figures->allocated - (double)KS_GET(timer->freed);
  figures->peak_bytes = (double)KS_GET(timer->peak);
  figures->device_time = figures->device_self = (double)KS_GET(timer->device_nanoseconds) * 1e-9;
  figures->device_calls = (double)KS_GET(timer->device_calls);
  figures->device_max = (double)KS_GET(timer->device_longest) * 1e-9;
}

uint32_t ks_snapshot_node(ks_profile *profile, uint32_t parent, ks_arena_view view,
                          const ks_timer *timer) {
  ks_kind kind = timer->kind < KS_KIND_COUNT ? timer->kind : KS_OTHER;
  uint32_t node = ks_profile_node(profile, parent, ks_intern(ks_kind_name(kind)),
                                  ks_arena_text(view, timer->label));
  const ks_route *route = KS_FOLLOW(view, ks_route, timer->route);
  if (route)
    profile->nodes.at[node].route =
        (ks_route){ks_arena_text(view, route->to_space), ks_arena_text(view, route->to_label),
                   ks_arena_text(view, route->from_space), ks_arena_text(view, route->from_label)};
  return node;
}

static void read_timers(ks_snapshot_state *s) {
  KS_EACH_LISTED (ks_timer, timer, s->view, timers) {
    ks_timer_place *parent = ks_snapshot_place(s, timer->parent);
    ks_figures figures = timed_figures(s, timer);
    ks_timer_place place = {.timer = timer,
                            .node = parent ? parent->node : KS_NO_NODE,
                            .is_timed = figures.calls > 0,
                            .is_open = figures.open};
    place.is_of_main =
        parent ? parent->is_of_main
               : KS_FOLLOW(s->view, ks_timer, KS_GET(s->view.header->main_root)) == timer;
    if (parent && place.is_of_main) {
      s->main_parts[timer->part % KS_PART_COUNT] += figures.time;
      s->main_parts[parent->timer->part % KS_PART_COUNT] -= figures.time;
    }
    if (timer->proxy_for) place.node = ks_snapshot_node_of(s, timer->proxy_for);
    // Another thread's time takes nothing from the parent's own.
    if (parent && parent->timer->proxy_for && parent->node != KS_NO_NODE)
      s->profile.nodes.at[parent->node].is.self += figures.time;
    if (parent && place.is_open) parent->has_open_child = true;
    if (place.is_timed) place.node = ks_snapshot_node(&s->profile, place.node, s->view, timer);
    add_own_amounts(&figures, timer);
    figures.on_host = place.is_timed && KS_GET(timer->on_host);
    figures.host_time = figures.on_host ? figures.time : 0;
    figures.threads = place.is_timed;
    figures.device_id = place.is_timed ? KS_GET(timer->device) : 0;
    if (place.node != KS_NO_NODE) ks_figures_add(&s->profile.nodes.at[place.node].is, &figures);
    KS_APPEND(s->timers, place);
  }
  KS_EACH (place, s->timers) {
    if (!place->is_open || place->has_open_child || ks_kind_is(place->timer->kind, KS_OVERLAPS))
      continue;
    s->profile.nodes.at[place->node].is.running++;
    s->profile.nodes.at[place->node].is.running_rank = s->rank;
  }
}

// Children come after their parents, so a walk backwards sees each node complete.
static void roll_up(ks_snapshot_state *s) {
  double *children_time = ks_zeroed(s->profile.nodes.count, sizeof *children_time);
  for (size_t i = s->profile.nodes.count; i-- > 0;) {
    ks_node *node = &s->profile.nodes.at[i];
    node->is.self = fmax(node->is.self + node->is.time - children_time[i], 0);
    node->is.rank_time = ks_spread_of(node->is.time, s->rank);
    if (node->is.device_time > 0)
      node->is.rank_device_time = ks_spread_of(node->is.device_time, s->rank);
    if (node->is.device_time == 0 || ks_is_on_host_and_device(node)) node->is.on_host = 0;
    if (node->parent == KS_NO_NODE) continue;
    children_time[node->parent] += node->is.time;
    ks_figures *parent = &s->profile.nodes.at[node->parent].is;
    parent->allocations += node->is.allocations;
    parent->allocated += node->is.allocated;
    parent->device_time += node->is.device_time;
    parent->device_calls += node->is.device_calls;
    parent->device_max = fmax(parent->device_max, node->is.device_max);
    parent->net_bytes += node->is.net_bytes;
    parent->peak_bytes = fmax(parent->peak_bytes, node->is.peak_bytes);
  }
  free(children_time);
}

static void read_spaces(ks_snapshot_state *s) {
  KS_EACH_LISTED (ks_space_account, account, s->view, spaces) {
    ks_space *space = ks_profile_space(&s->profile, ks_arena_text(s->view, account->name));
    space->live = (double)KS_GET(account->live);
    space->allocations = (double)KS_GET(account->allocations);
    space->allocated = (double)KS_GET(account->allocated);
    space->peak = (double)KS_GET(account->peak);
    space->peak_rank = s->rank;
    space->peak_node = ks_snapshot_node_of(s, KS_GET(account->peak_timer));
    space->timeline_step = ldexp(s->tick_length, (int)(KS_GET(account->step_shift) % 64));
    for (size_t step = 0; step <= KS_GET(account->last_step) && step < KS_TIMELINE_STEPS; step++)
      KS_APPEND(space->timeline, (double)KS_GET(account->timeline[step]));
  }
}

static void read_sites(ks_snapshot_state *s) {
  KS_EACH_LISTED (ks_site, site, s->view, sites) {
    const ks_space_account *account = KS_FOLLOW(s->view, ks_space_account, site->space);
    if (!account) continue;
    ks_space *space = ks_profile_space(&s->profile, ks_arena_text(s->view, account->name));
    ks_holder holder = {ks_arena_text(s->view, site->label), ks_snapshot_node_of(s, site->timer),
                        (double)KS_GET(site->bytes), (double)KS_GET(site->blocks)};
    if (holder.count > 0) ks_profile_add_left_live(&s->profile, space, holder);
    ks_holder freed = {holder.name, holder.node, (double)KS_GET(site->freed_bytes),
                       (double)KS_GET(site->freed_blocks)};
    if (freed.count > 1) ks_profile_add_remade(&s->profile, space, freed);
    if (KS_GET(account->replaced_at_peak) &&
        KS_FOLLOW(s->view, ks_site, KS_GET(account->peak_site)) == site)
      KS_APPEND(space->replaced_at_peak, (ks_holder){holder.name, holder.node,
                                                     (double)KS_GET(account->replaced_at_peak), 1});
    if (KS_GET(site->peak_number) == KS_GET(account->peak_number)) {
      holder.bytes = (double)KS_GET(site->bytes_at_peak);
      holder.count = (double)KS_GET(site->blocks_at_peak);
    }
    if (holder.count > 0) ks_profile_add_at_peak(&s->profile, space, holder);
  }
}

static void read_run(ks_snapshot_state *s, double end_date) {
  const ks_arena_header *header = s->view.header;
  double finalize_date = KS_GET(header->finalize_date);
  if (finalize_date > 0) end_date = finalize_date;
  ks_moment now = ks_clock_moment();
  s->tick_length = ks_clock_tick_length(header->origin, now);
  double elapsed = (double)(now.ticks - header->origin.ticks) * s->tick_length;
  if (end_date > 0) elapsed = fmax(fmin(end_date - header->origin.date, elapsed), 0);
  s->end = header->origin.ticks + (uint64_t)(elapsed / s->tick_length);
  s->rank = KS_MIN(KS_MAX(KS_GET(header->rank), 0), KS_MAX_RANK - 1);

  ks_ranks_add(&s->profile.ranks, (ks_rank_span){s->rank, s->rank});
  s->profile.program = ks_arena_text(s->view, header->program);
  s->profile.run = (ks_run){.complete = finalize_date > 0,
                            .pid = header->pid,
                            .world_size = KS_MAX(KS_GET(header->world_size), s->rank + 1),
                            .timing = KS_GET(header->timing) % KS_TIMING_COUNT,
                            .backends = KS_GET(header->backends),
                            .date = floor(header->origin.date),
                            .exact_date = header->origin.date,
                            .elapsed = elapsed,
                            .elapsed_sum = elapsed,
                            .threads = KS_GET(header->threads),
                            .workers = KS_GET(header->workers),
                            .cores = header->cores,
                            .node_memory = (double)header->node_memory,
                            .startup = fmax(KS_GET(header->startup), 0)};
}

static void read_devices(ks_snapshot_state *s) {
  const ks_arena_header *header = s->view.header;
  ks_run *run = &s->profile.run;
  double resolved = (double)KS_GET(header->devices.resolved);
  run->device_launches = (double)KS_GET(header->devices.launches);
  run->device_unresolved = fmax(run->device_launches - resolved, 0);
  run->device_busy = (double)KS_GET(header->devices.busy_nanoseconds) * 1e-9;
  run->device_span = run->elapsed * (double)KS_GET(header->devices.count);
}

static void read_measures(ks_snapshot_state *s) {
  KS_EACH_LISTED (ks_gauge, gauge, s->view, gauges)
    ks_profile_add_metric(
        &s->profile,
        (ks_metric){ks_arena_text(s->view, gauge->name), ks_arena_text(s->view, gauge->unit),
                    ks_arena_text(s->view, gauge->group), gauge->rule % KS_MERGE_RULE_COUNT,
                    gauge->is_inclusive, ks_arena_text(s->view, gauge->dividend),
                    ks_arena_text(s->view, gauge->divisor)});
  KS_EACH_LISTED (ks_reading, reading, s->view, readings) {
    const ks_gauge *gauge = KS_FOLLOW(s->view, ks_gauge, reading->gauge);
    const ks_timer_place *place = ks_snapshot_place(s, reading->timer);
    if (gauge && (!reading->timer || (place && place->is_timed)))
      ks_profile_add_value(&s->profile, (ks_metric_value){ks_arena_text(s->view, gauge->name),
                                                          ks_snapshot_node_of(s, reading->timer),
                                                          KS_GET(reading->value)});
  }
  KS_EACH_LISTED (ks_series, series, s->view, series) {
    double count = KS_GET(series->count);
    if (count > 0)
      ks_profile_counter(&s->profile, ks_arena_text(s->view, series->name),
                         ks_arena_text(s->view, series->unit))
          ->sample =
          (ks_sample){count, count * KS_GET(series->mean), KS_GET(series->min), KS_GET(series->max),
                      sqrt(KS_GET(series->squared_deviations) / count)};
  }
}

static double finite_or_zero(double value) { return isfinite(value) ? value : 0; }

static void read_tunings(ks_snapshot_state *s) {
  KS_EACH_LISTED (ks_tuning_state, state, s->view, tunings)
    ks_profile_add_tuning(&s->profile,
                          &(ks_tuning){.context = ks_arena_text(s->view, state->context),
                                       .choice = ks_arena_text(s->view, KS_ACQUIRE(state->choice)),
                                       .ranks = 1,
                                       .unsettled = !KS_GET(state->is_settled),
                                       .keeps_default = KS_GET(state->keeps_default),
                                       .has_goal = KS_GET(state->has_goal),
                                       .default_cost = finite_or_zero(KS_GET(state->default_cost)),
                                       .tuned_cost = finite_or_zero(KS_GET(state->tuned_cost)),
                                       .requests = (double)KS_GET(state->requests),
                                       .trials = (double)KS_GET(state->trials),
                                       .failures = (double)KS_GET(state->failures),
                                       .seconds = KS_GET(state->seconds)});
}

static void read_notes(ks_snapshot_state *s) {
  KS_EACH_LISTED (ks_pair, pair, s->view, metadata)
    ks_profile_add_metadata(&s->profile, setting_of(s->view, pair));
  KS_EACH_LISTED (ks_pair, pair, s->view, origin_facts)
    ks_profile_add_origin(&s->profile, setting_of(s->view, pair));
  KS_EACH_LISTED (ks_warning_count, warning, s->view, warnings)
    if (KS_GET(warning->count) && (unsigned)warning->id < KS_WARNING_COUNT)
      ks_profile_warn(&s->profile, warning->id, ks_arena_text(s->view, warning->name),
                      (double)KS_GET(warning->count));
  uint64_t dropped = KS_GET(s->view.header->dropped);
  if (dropped) ks_profile_warn(&s->profile, KS_WARN_DROPPED_EVENTS, "", (double)dropped);
}

ks_profile ks_snapshot(ks_arena_view view, double end_date) {
  ks_snapshot_state s = {.view = view, .profile = ks_profile_empty()};
  read_run(&s, end_date);
  read_timers(&s);
  roll_up(&s);
  read_spaces(&s);
  read_sites(&s);
  read_devices(&s);
  read_measures(&s);
  ks_profile_derive(&s.profile);
  read_tunings(&s);
  read_notes(&s);
  ks_snapshot_tables(&s);
  free(s.timers.at);
  return s.profile;
}

void ks_profile_set_rss(ks_profile *profile, double bytes) {
  profile->run.rss_sum = bytes;
  profile->run.rss = ks_spread_of(bytes, ks_ranks_first(&profile->ranks));
}
