#include "profile/wire.h"

#include "base/intern.h"

#include <string.h>

// One walk over the profile serves both directions, so the two cannot drift apart.
typedef struct {
  ks_buffer *out; // NULL when unpacking
  const char *in, *end;
  bool failed;
} wire;

static void carry_bytes(wire *w, void *value, size_t size) {
  if (w->out) {
    ks_put_bytes(w->out, value, size);
  } else if (!w->failed && size <= (size_t)(w->end - w->in)) {
    memcpy(value, w->in, size);
    w->in += size;
  } else {
    w->failed = true;
  }
}

#define CARRY(w, value) carry_bytes(w, &(value), sizeof(value))

// Only what a merge would trip over is checked: indices, ranks, enums and flags.
static void expect(wire *w, bool is_sound) { w->failed |= !is_sound; }

static void expect_flag(wire *w, const bool *flag) { expect(w, *(const unsigned char *)flag <= 1); }

static void expect_spread(wire *w, const ks_spread *spread) {
  expect(w, spread->ranks >= 0 && spread->ranks < KS_MAX_RANK);
}

static void carry_node_index(wire *w, uint32_t *node, size_t node_count) {
  CARRY(w, *node);
  expect(w, *node == KS_NO_NODE || *node < node_count);
}

// NULL arrives as an empty text.
static void carry_text(wire *w, const char **text) {
  if (w->out) {
    if (*text) ks_put(w->out, *text);
    ks_put_bytes(w->out, "", 1);
    return;
  }
  *text = ks_intern_bytes(w->in, w->end - w->in);
  w->in += strlen(*text);
  char terminator;
  CARRY(w, terminator);
}

static void *carry_count(wire *w, void *items, size_t *count, size_t item_size) {
  CARRY(w, *count);
  if (w->out) return items;
  if (*count > (size_t)(w->end - w->in)) w->failed = true;
  if (w->failed) *count = 0;
  return ks_zeroed(*count, item_size);
}

#define CARRY_COUNT(w, array)                                                                      \
  ((array).at = carry_count(w, (array).at, &(array).count, sizeof *(array).at))

static void carry_holders(wire *w, ks_holders *holders, size_t node_count) {
  CARRY_COUNT(w, *holders);
  KS_EACH (holder, *holders) {
    carry_text(w, &holder->name);
    carry_node_index(w, &holder->node, node_count);
    CARRY(w, holder->bytes);
    CARRY(w, holder->count);
  }
}

static void carry_node(wire *w, ks_node *node, size_t index) {
  carry_node_index(w, &node->parent, index);
  CARRY(w, node->is);
  expect_flag(w, &node->is.open);
  expect_spread(w, &node->is.rank_time);
  expect_spread(w, &node->is.rank_device_time);
  carry_text(w, &node->kind_name);
  carry_text(w, &node->name);
  char has_route = (char)(node->route.to_space != NULL);
  CARRY(w, has_route);
  if (!has_route) return;
  carry_text(w, &node->route.to_space);
  carry_text(w, &node->route.to_label);
  carry_text(w, &node->route.from_space);
  carry_text(w, &node->route.from_label);
}

static void carry_space(wire *w, ks_space *space, size_t node_count) {
  carry_text(w, &space->name);
  for (const ks_field *field = ks_space_fields; field->key; field++)
    CARRY(w, *ks_field_in(space, field));
  CARRY(w, space->peak);
  CARRY(w, space->peak_rank);
  carry_node_index(w, &space->peak_node, node_count);
  CARRY(w, space->timeline_step);
  CARRY_COUNT(w, space->timeline);
  KS_EACH (bytes, space->timeline) CARRY(w, *bytes);
  carry_holders(w, &space->at_peak, node_count);
  carry_holders(w, &space->left_live, node_count);
  carry_holders(w, &space->remade, node_count);
  carry_holders(w, &space->replaced_at_peak, node_count);
}

static void carry_measures(wire *w, ks_profile *profile) {
  CARRY_COUNT(w, profile->metrics);
  KS_EACH (metric, profile->metrics) {
    carry_text(w, &metric->name);
    carry_text(w, &metric->unit);
    carry_text(w, &metric->group);
    CARRY(w, metric->rule);
    expect(w, (unsigned)metric->rule < KS_MERGE_RULE_COUNT);
    CARRY(w, metric->is_inclusive);
    expect_flag(w, &metric->is_inclusive);
    carry_text(w, &metric->dividend);
    carry_text(w, &metric->divisor);
  }
  CARRY_COUNT(w, profile->values);
  KS_EACH (one, profile->values) {
    carry_text(w, &one->metric);
    carry_node_index(w, &one->node, profile->nodes.count);
    CARRY(w, one->value);
  }
  CARRY_COUNT(w, profile->counters);
  KS_EACH (counter, profile->counters) {
    carry_text(w, &counter->name);
    carry_text(w, &counter->unit);
    CARRY(w, counter->sample);
  }
  CARRY_COUNT(w, profile->tunings);
  KS_EACH (tuning, profile->tunings) {
    carry_text(w, &tuning->context);
    carry_text(w, &tuning->choice);
    for (const ks_field *field = ks_tuning_fields; field->key; field++)
      CARRY(w, *ks_field_in(tuning, field));
  }
}

static void carry_run(wire *w, ks_run *run) {
  CARRY(w, *run);
  expect_flag(w, &run->complete);
  expect(w, (unsigned)run->timing < KS_TIMING_COUNT);
  expect_spread(w, &run->rss);
}

static void carry_ranks(wire *w, ks_ranks *ranks) {
  CARRY(w, ranks->count);
  CARRY_COUNT(w, ranks->spans);
  int64_t count = 0;
  int last = -1;
  KS_EACH (span, ranks->spans) {
    CARRY(w, *span);
    expect(w, last < span->first && span->first <= span->last && span->last < KS_MAX_RANK);
    count += (int64_t)span->last - span->first + 1;
    last = span->last;
  }
  expect(w, count == ranks->count);
}

static void carry_settings(wire *w, ks_settings *settings) {
  CARRY_COUNT(w, *settings);
  KS_EACH (setting, *settings) {
    carry_text(w, &setting->key);
    carry_text(w, &setting->value);
  }
}

static void carry_table(wire *w, ks_profile *profile, ks_table_id table) {
  const ks_table_shape *shape = &ks_table_shapes[table];
  CARRY_COUNT(w, profile->tables.of[table].data);
  for (size_t at = 0; at < profile->tables.of[table].data.count; at++) {
    ks_datum *datum = &profile->tables.of[table].data.at[at];
    ks_column_type type = shape->columns[at % shape->width].type;
    if (ks_column_is_text(type))
      carry_text(w, &datum->text);
    else
      CARRY(w, *datum);
    expect(w, ks_key_is_sound(&profile->tables, profile->nodes.count, table, at / shape->width,
                              type, datum->number));
  }
}

static void carry_profile(wire *w, ks_profile *profile) {
  const size_t this_build = sizeof(ks_profile) << 20 ^ sizeof(ks_node) << 10 ^ sizeof(ks_space);
  size_t build = this_build;
  CARRY(w, build);
  expect(w, build == this_build);
  carry_text(w, &profile->run_id);
  carry_text(w, &profile->program);
  carry_run(w, &profile->run);
  carry_ranks(w, &profile->ranks);
  CARRY_COUNT(w, profile->nodes);
  KS_EACH (node, profile->nodes) carry_node(w, node, (size_t)(node - profile->nodes.at));
  CARRY_COUNT(w, profile->spaces);
  KS_EACH (space, profile->spaces) carry_space(w, space, profile->nodes.count);
  carry_measures(w, profile);
  carry_settings(w, &profile->metadata);
  carry_settings(w, &profile->origin);
  for (ks_table_id table = 0; table < KS_TABLE_COUNT; table++) carry_table(w, profile, table);
  CARRY_COUNT(w, profile->warnings);
  KS_EACH (warning, profile->warnings) {
    carry_text(w, &warning->code);
    carry_text(w, &warning->name);
    CARRY(w, warning->count);
    CARRY(w, warning->rank);
  }
}

void ks_profile_pack(ks_buffer *out, const ks_profile *profile) {
  ks_profile same = *profile; // packing stores only the values that it has read
  carry_profile(&(wire){.out = out}, &same);
}

bool ks_profile_unpack(ks_profile *profile, const char *bytes, size_t size) {
  *profile = (ks_profile){0};
  wire w = {.in = bytes, .end = bytes + size};
  carry_profile(&w, profile);
  return !w.failed && w.in == w.end;
}
