// The tables of a snapshot: the recorder's cells, and this rank's own rows.
#include "profile/snapshot_state.h"

#include "profile/origin.h"

#include <math.h>

typedef struct {
  const ks_cell *cell;
  uint32_t row;
} cell_place;

typedef struct {
  ks_snapshot_state *s;
  KS_ARRAY(cell_place) cells; // by position in their list
} reader;

static int64_t row_of(const reader *r, ks_table_id table, const void *columns) {
  // As a number, since a program may have overwritten the pointer with anything.
  uintptr_t start = (uintptr_t)columns - offsetof(ks_cell, columns);
  const ks_cell *cell = columns ? KS_FOLLOW(r->s->view, ks_cell, (const void *)start) : NULL;
  const cell_place *place = cell && cell->link.position - 1 < r->cells.count
                                ? &r->cells.at[cell->link.position - 1]
                                : NULL;
  return place && place->cell == cell && cell->table == table ? place->row : KS_NO_ROW;
}

static ks_datum converted(const reader *r, ks_column_type type, const ks_datum *recorded) {
  if (ks_column_is_text(type)) return (ks_datum){.text = ks_arena_text(r->s->view, recorded->text)};
  if (ks_column_is_figure(type)) {
    double value = KS_GET(recorded->live_value) * (type == KS_COLUMN_TICKS ? r->s->tick_length : 1);
    return (ks_datum){.value = isfinite(value) ? value : 0};
  }
  if (type == KS_COLUMN_NODE) return (ks_datum){ks_snapshot_node_of(r->s, recorded->pointer)};
  if (ks_column_is_reference(type))
    return (ks_datum){row_of(r, ks_table_behind(type), recorded->pointer)};
  return (ks_datum){type == KS_COLUMN_RANK ? r->s->rank : recorded->number};
}

// Rows whose values are all zero are left out.
static uint32_t read_cell(const reader *r, const ks_cell *cell) {
  if ((unsigned)cell->table >= KS_TABLE_COUNT) return KS_NO_ROW;
  const ks_table_shape *shape = &ks_table_shapes[cell->table];
  size_t windows = ks_table_has_windows(shape) ? KS_WINDOWS : 1;
  size_t room =
      r->s->view.size - (size_t)((const char *)cell->columns - (const char *)r->s->view.header);
  if (windows * shape->width * sizeof(ks_datum) > room) return KS_NO_ROW;
  ks_datum row[KS_MOST_COLUMNS];
  for (size_t column = 0; column < shape->key_count; column++)
    row[column] = converted(r, shape->columns[column].type, &cell->columns[column]);
  uint32_t index = KS_NO_ROW;
  for (size_t window = 0; window < windows; window++) {
    bool has_values = shape->key_count == shape->width;
    for (size_t column = shape->key_count; column < shape->width; column++) {
      row[column] =
          converted(r, shape->columns[column].type, &cell->columns[window * shape->width + column]);
      has_values |= row[column].number != 0;
    }
    if (windows > 1) row[0].number = (int64_t)window;
    if (has_values) index = ks_row_add(&r->s->profile.tables, cell->table, row);
  }
  return index;
}

static ks_ranks_row main_account(const ks_snapshot_state *s) {
  const ks_profile *profile = &s->profile;
  ks_ranks_row own = {.rank = s->rank,
                      .elapsed = profile->run.elapsed,
                      .ranks = 1,
                      .device_busy = profile->run.device_busy,
                      .host = ks_origin_joined(profile, "hosts", ",")};
  double seconds[KS_PART_COUNT];
  memcpy(seconds, s->main_parts, sizeof seconds);
  ks_part *parts = ks_profile_parts(profile);
  KS_EACH_ROW (sample, profile, samples) {
    if (strcmp(sample->thread, KS_MAIN_THREAD) != 0) continue;
    ks_part part = sample->node == KS_NO_NODE ? KS_PART_HOST : parts[sample->node];
    if (strcmp(sample->state, KS_DESCHEDULED) == 0) {
      own.descheduled += sample->seconds;
      seconds[part] -= sample->seconds;
      if (part == KS_PART_MPI) own.mpi_descheduled += sample->seconds;
    } else if (strcmp(sample->state, KS_BLOCKED) != 0) {
      own.sampled += sample->seconds;
    } else if (part == KS_PART_HOST) {
      own.blocked += sample->seconds;
    }
  }
  free(parts);
  own.kernels = fmax(seconds[KS_PART_KERNELS], 0);
  own.copies = fmax(seconds[KS_PART_COPIES], 0);
  own.fences = fmax(seconds[KS_PART_FENCES], 0);
  own.mpi = fmax(seconds[KS_PART_MPI], 0);
  return own;
}

static void add_last_stack(const reader *r) {
  ks_snapshot_state *s = r->s;
  const ks_last_stack *last = &s->view.header->last_stack;
  int64_t stack = row_of(r, KS_TABLE_stacks, KS_GET(last->stack));
  double age = ((double)s->end - (double)KS_GET(last->ticks)) * s->tick_length;
  if (stack != KS_NO_ROW && !s->profile.run.complete)
    KS_ADD_ROW(&s->profile, last_stacks, s->rank, ks_arena_text(s->view, KS_GET(last->state)),
               stack, fmax(age, 0));
}

static bool is_of_host_code(const ks_samples_row *sample, const ks_part *parts) {
  return sample->stack != KS_NO_ROW && strcmp(sample->thread, KS_MAIN_THREAD) == 0 &&
         (sample->node == KS_NO_NODE || parts[sample->node] == KS_PART_HOST);
}

// Samples that are too light to be kept whole are drawn at even steps, which keeps their sums fair.
static void add_rank_samples(ks_snapshot_state *s) {
  const double draws_of_job = 65536, fewest_draws = 64;
  ks_profile *profile = &s->profile;
  ks_part *parts = ks_profile_parts(profile);
  double all = 0, owed = 0;
  KS_EACH_ROW (sample, profile, samples)
    if (is_of_host_code(sample, parts)) all += sample->seconds;
  double step = all / fmax(draws_of_job / fmax(profile->run.world_size, 1), fewest_draws);
  KS_EACH_ROW (sample, profile, samples) {
    if (!is_of_host_code(sample, parts)) continue;
    bool is_heavy = sample->seconds >= step;
    if (!is_heavy && (owed += sample->seconds) < step / 2) continue;
    if (!is_heavy) owed -= step;
    KS_ADD_ROW(profile, rank_samples, s->rank, sample->state, sample->stack,
               is_heavy ? sample->seconds : step);
  }
  free(parts);
}

static double *mpi_time_beneath(const ks_profile *profile) {
  double *seconds = ks_zeroed(profile->nodes.count, sizeof *seconds);
  for (size_t i = profile->nodes.count; i-- > 0;) {
    const ks_node *node = &profile->nodes.at[i];
    if (node->kind == KS_MPI) seconds[i] = node->is.time;
    if (node->parent != KS_NO_NODE) seconds[node->parent] += seconds[i];
  }
  return seconds;
}

static void add_own_rows(ks_snapshot_state *s) {
  ks_profile *profile = &s->profile;
  ks_ranks_row own = main_account(s);
  ks_row_add(&profile->tables, KS_TABLE_ranks, &own);
  double *mpi = mpi_time_beneath(profile);
  KS_EACH (node, profile->nodes) {
    const ks_figures *is = &node->is;
    double cost = fmax(is->time, is->device_time);
    if (cost > 0)
      KS_ADD_ROW(profile, rank_nodes, s->rank, ks_index_of(profile, node), cost, is->time, is->self,
                 is->device_time, is->calls, mpi[ks_index_of(profile, node)]);
  }
  free(mpi);
  if (profile->run.world_size > 1) add_rank_samples(s);
}

static void add_open_mpi_calls(ks_snapshot_state *s) {
  KS_EACH (place, s->timers) {
    uint32_t peer = place->is_open ? KS_GET(place->timer->peer) : KS_NO_PEER;
    if (peer != KS_NO_PEER)
      KS_ADD_ROW(&s->profile, mpi_open, s->rank, place->node,
                 (int64_t)(peer % KS_AMONG_OTHER_PEERS) - KS_FIRST_PEER,
                 peer >= KS_AMONG_OTHER_PEERS, 1);
  }
}

// Ranks' clocks differ, so a bin's class comes from its mean in nanoseconds.
static void add_durations(ks_snapshot_state *s, uint32_t node, const ks_histogram *recorded,
                          bool is_on_device) {
  const ks_histogram *histogram = KS_FOLLOW(s->view, ks_histogram, recorded);
  for (size_t bin = 0; histogram && bin < KS_HISTOGRAM_BINS; bin++) {
    double calls = (double)KS_GET(histogram->bins[bin].calls),
           time = (double)KS_GET(histogram->bins[bin].sum) * (is_on_device ? 1e-9 : s->tick_length);
    if (calls >= 1 && time > 0 && isfinite(time))
      KS_ADD_ROW(&s->profile, durations, is_on_device,
                 (int64_t)floor(4 * log2(fmax(time / calls, 1e-9) / 1e-9)), node, time, calls);
  }
}

static void add_all_durations(ks_snapshot_state *s) {
  KS_EACH (place, s->timers) {
    if (!place->is_timed) continue;
    add_durations(s, place->node, KS_ACQUIRE(place->timer->histogram), false);
    add_durations(s, place->node, KS_ACQUIRE(place->timer->device_histogram), true);
  }
}

void ks_snapshot_tables(ks_snapshot_state *s) {
  reader r = {.s = s};
  KS_EACH_LISTED (ks_cell, cell, s->view, cells) {
    uint32_t row = read_cell(&r, cell);
    KS_APPEND(r.cells, (cell_place){cell, row});
    if (row != KS_NO_ROW && ks_table_has_windows(&ks_table_shapes[cell->table]))
      s->profile.run.window =
          ldexp(KS_FIRST_WINDOW_SECONDS, (int)(KS_GET(s->view.header->window_doublings) % 32));
  }
  add_last_stack(&r);
  free(r.cells.at);
  add_own_rows(s);
  add_all_durations(s);
  add_open_mpi_calls(s);
  ks_tables_trim(&s->profile.tables, 1);
}
