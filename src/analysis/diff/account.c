// The change by the parts of the account, and within them by function and by MPI call.
#include "analysis/diff/comparison.h"

#include "analysis/code.h"
#include "analysis/mpi_wait.h"
#include "base/intern.h"
#include "base/printable.h"

#include <math.h>

typedef struct {
  ks_comparison *c;
  const ks_account_part *part;
  ks_diff_rows rows;
  ks_map places;
} split;

static void add_seconds(ks_measurement *measured, double seconds) {
  measured->cost = measured->self += seconds;
  for (ks_total total = 0; total < KS_TOTAL_COUNT; total++)
    measured->totals[total] = measured->cost;
}

// Lines move when code is edited, so they are no part of a key. The costliest gives the name.
static ks_measurement *add_to_row(split *s, size_t run, ks_key key, ks_side named, double seconds) {
  size_t *place = ks_map_at(&s->places, key);
  KS_APPEND_ONCE(s->rows, place, ks_new_row(s->c));
  ks_diff_row *row = &s->rows.at[*place - 1];
  ks_side *side = ks_side_of_run(s->c, row, run);
  ks_measurement *measured = &row->of_run[run];
  if (!side->name || (measured->cost > 0 && seconds > measured->cost)) *side = named;
  row->change.part = s->part;
  add_seconds(measured, seconds);
  return measured;
}

static void add_functions(split *s, size_t run, bool is_blocked) {
  const ks_profile *profile = &s->c->diff.runs.at[run];
  ks_hot_spots spots = ks_host_functions(profile, is_blocked);
  KS_EACH (spot, spots) {
    ks_side named = {.name = ks_function_and_line(spot->line), .kind = "function"};
    add_to_row(s, run, (ks_key){.first = spot->line.function}, named, spot->seconds)->error =
        sqrt(spot->seconds * ks_sample_period(profile) / profile->ranks.count);
  }
  free(spots.at);
}

// The calls' own times include waiting for a core, so they only divide up the part's seconds.
static void add_mpi_calls(split *s, size_t run, bool is_waiting, double of_part) {
  const ks_profile *profile = &s->c->diff.runs.at[run];
  ks_mpi_split sites = ks_mpi_split_of(profile);
  double all = 0;
  KS_EACH (site, sites) all += is_waiting ? site->wait : site->time - site->wait;
  KS_EACH (site, sites) {
    double seconds = is_waiting ? site->wait : site->time - site->wait;
    if (seconds <= 0) continue;
    const char *call = ks_printable(profile->nodes.at[site->node].name);
    ks_source_line line = ks_line_of_stack(profile, site->stack);
    ks_side named = {.name = line.function ? ks_format("%s in %s", call, ks_function_and_line(line))
                                           : call,
                     .kind = "mpi"};
    add_to_row(s, run, (ks_key){call, line.function, 0}, named, of_part * seconds / all)->calls +=
        site->calls / profile->ranks.count;
  }
  free(sites.at);
}

static void add_details(split *s, size_t run, double of_part) {
  size_t field = s->part->field.offset;
  if (field == offsetof(ks_account, host) || field == offsetof(ks_account, blocked))
    add_functions(s, run, field == offsetof(ks_account, blocked));
  if (field == offsetof(ks_account, mpi_wait) || field == offsetof(ks_account, mpi_transfer))
    add_mpi_calls(s, run, field == offsetof(ks_account, mpi_wait), of_part);
}

// The sum of host code and kscope is measured, but only samples divide it.
static double error_of_part(const ks_profile *profile, const ks_account *account,
                            const ks_account_part *part) {
  size_t field = part->field.offset;
  if (field != offsetof(ks_account, host) && field != offsetof(ks_account, kscope)) return 0;
  return ks_sampling_error(fmin(account->host, account->kscope),
                           ks_sample_period(profile) / profile->ranks.count);
}

static void add_part(ks_comparison *c, const ks_account_part *part, const ks_account *accounts) {
  split parts = {.c = c, .part = part}, details = parts;
  for (size_t run = 0; run < c->diff.runs.count; run++) {
    double seconds = ks_field_of(&accounts[run], &part->field);
    if (seconds <= 0) continue;
    add_to_row(&parts, run, (ks_key){0}, (ks_side){.name = part->title, .kind = "account"}, seconds)
        ->error = error_of_part(&c->diff.runs.at[run], &accounts[run], part);
    add_details(&details, run, seconds);
  }
  ks_changes beneath = {0};
  KS_EACH (row, parts.rows) KS_APPEND(c->diff.account, ks_judge_row(c, row));
  KS_EACH (row, details.rows) KS_APPEND(beneath, ks_judge_row(c, row));
  KS_SORT(beneath, ks_by_difference);
  KS_EACH (change, beneath) KS_APPEND(c->diff.account, *change);
  free(beneath.at);
  free(parts.rows.at);
  free(details.rows.at);
  ks_map_free(&parts.places);
  ks_map_free(&details.places);
}

// What only some of the runs can tell apart would pass for new or gone.
static ks_account without_sampled_parts(ks_account all) {
  all.unexplained += all.host + all.blocked + all.descheduled + all.kscope;
  all.host = all.blocked = all.descheduled = all.kscope = 0;
  return all;
}

void ks_split_over_account(ks_comparison *c) {
  ks_account *accounts = ks_zeroed(c->diff.runs.count, sizeof *accounts);
  for (size_t run = 0; run < c->diff.runs.count; run++) {
    accounts[run] = ks_account_of(&c->diff.runs.at[run]);
    if (!c->all_sampled) accounts[run] = without_sampled_parts(accounts[run]);
  }
  for (const ks_account_part *part = ks_account_parts; part->title; part++)
    add_part(c, part, accounts);
  free(accounts);
}
