#include "unit.h"

#include "profile/merge.h"
#include "profile/save.h"
#include "profile/snapshot.h"
#include "profile/wire.h"
#include "record/frames.h"
#include "record/ledger.h"

#include <stdlib.h>

static ks_arena_view recorded(void) {
  static const char host[64] = "Host";
  ks_error error;
  if (!ks_recorded()) {
    ks_clock_choose();
    assert_true(ks_recorder_open(
        (ks_recorder_setup){.program = "unit", .origin = ks_clock_moment()}, &error));
    ks_thread *thread = ks_recorder_thread();
    ks_frame_begin(thread, KS_REGION, "region", 0);
    ks_frame_end(thread, ks_frame_begin(thread, KS_FOR, "kernel", 1));
    ks_frame_begin_copy(thread, &(ks_copy){.route = {host, "to", host, "from"}, .bytes = 8});
    ks_ledger_record(
        thread, &(ks_memory_event){.space = host, .label = "view", .pointer = host, .bytes = 64});
    ks_recorder_warn(KS_WARN_EXTRA_POP, "");
    ks_recorder_set_metadata("key", "value");
  }
  return (ks_arena_view){ks_recorded(), 4096};
}

TEST(rank_sets_coalesce) {
  ks_ranks ranks = {0};
  static const int order[] = {7, 1, 3, 0, 2};
  for (size_t i = 0; i < KS_COUNT(order); i++)
    ks_ranks_add(&ranks, (ks_rank_span){order[i], order[i]});
  assert_string_equal(ks_ranks_text(&ranks), "0-3,7");
  assert_string_equal(ks_ranks_missing(&ranks, 10), "4-6,8-9");
  assert_int_equal(ranks.count, 5);
  free(ranks.spans.at);
}

TEST(a_packed_profile_arrives_whole_and_a_cut_one_is_refused) {
  ks_profile sent = ks_snapshot(recorded(), 0), received, merged = ks_profile_empty();
  ks_buffer packed = {0}, before = {0}, after = {0};
  ks_error error;
  ks_profile_pack(&packed, &sent);
  assert_true(ks_profile_unpack(&received, packed.bytes, packed.size));
  assert_true(ks_profile_merge(&merged, &received, &error));
  ks_profile_put_json(&before, &sent);
  ks_profile_put_json(&after, &merged);
  assert_int_equal(sent.nodes.count, 3);
  assert_string_equal(before.bytes, after.bytes);
  for (size_t size = 0; size < packed.size; size++) {
    ks_profile_free(&received);
    assert_false(ks_profile_unpack(&received, packed.bytes, size));
  }
  ks_profile_free(&received);
  ks_profile_free(&merged);
  ks_profile_free(&sent);
  ks_buffer_free(&packed);
  ks_buffer_free(&before);
  ks_buffer_free(&after);
}

static bool arrives(const ks_profile *sent) {
  ks_profile received;
  ks_buffer packed = {0};
  ks_profile_pack(&packed, sent);
  bool has_arrived = ks_profile_unpack(&received, packed.bytes, packed.size);
  ks_profile_free(&received);
  ks_buffer_free(&packed);
  return has_arrived;
}

TEST(a_packed_profile_that_a_merge_would_trip_over_is_refused) {
  ks_profile sent = ks_snapshot(recorded(), 0);
  ks_node *node = &sent.nodes.at[1];
  ks_space *space = &sent.spaces.at[0];
  void *const places[] = {&node->parent,      &node->is.open,           &node->is.rank_time.ranks,
                          &space->peak_node,  &space->at_peak.at->node, &sent.run.timing,
                          &sent.run.complete, &sent.ranks.count,        &sent.ranks.spans.at->last};
  for (size_t i = 0; i < KS_COUNT(places); i++) {
    char saved[sizeof(int)]; // a flag is followed by padding
    assert_true(arrives(&sent));
    memcpy(saved, places[i], sizeof saved);
    memset(places[i], 0x7f, sizeof saved);
    assert_false(arrives(&sent));
    memcpy(places[i], saved, sizeof saved);
  }
  ks_profile_free(&sent);
}

// A crashing program can scribble on its arena. The sanitizers watch the reader here.
TEST(a_damaged_arena_still_gives_a_well_formed_profile) {
  ks_arena_view view = recorded();
  uint64_t *words = malloc(view.size);
  size_t word_count = view.size / sizeof *words;
  for (uint64_t round = 0; round < 20000; round++) {
    memcpy(words, view.header, view.size);
    for (uint64_t hit = 0; hit < 4; hit++) {
      uint64_t noise = ks_hash_mix(round, hit);
      words[(noise >> 8) % word_count] =
          noise & 1 ? noise : view.header->base + (noise >> 32) % (2 * view.size);
    }
    ks_profile profile = ks_snapshot((ks_arena_view){(const void *)words, view.size}, 0);
    KS_EACH (node, profile.nodes)
      assert_true(node->parent == KS_NO_NODE || node->parent < node - profile.nodes.at);
    ks_profile_free(&profile);
  }
  free(words);
}

RUN_TESTS(T(rank_sets_coalesce), T(a_packed_profile_arrives_whole_and_a_cut_one_is_refused),
          T(a_packed_profile_that_a_merge_would_trip_over_is_refused),
          T(a_damaged_arena_still_gives_a_well_formed_profile))
