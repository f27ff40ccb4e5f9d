// A recorder's arena, as the launcher and kscope top read it from a process that died or is still
// writing. The layout belongs to one build, so the input is a list of damages to a good arena.
#include "fuzz.h"

#include "cli/top/stacks.h"
#include "profile/save.h"
#include "profile/snapshot.h"
#include "record/cells.h"
#include "record/frames.h"
#include "record/ledger.h"
#include "record/measures.h"
#include "record/sections.h"
#include "report/report.h"

#include <string.h>

// It adds to a word, so that it does the same to a pointer wherever the arena lies.
typedef struct __attribute__((packed)) {
  uint16_t word;
  uint8_t shift; // CUT ends the arena at that word instead
  int8_t amount;
} damage;
enum { CUT = UINT8_MAX };

static void record_memory(ks_thread *thread, const char *label, bool is_release) {
  ks_ledger_record(thread, &(ks_memory_event){is_release, "Host", label, label, .bytes = 1000});
}

// Every list that a snapshot reads gets an item, and some frames stay open.
static void record(void) {
  ks_error error;
  ks_clock_choose();
  REQUIRE(ks_recorder_open((ks_recorder_setup){.program = "sample", .origin = ks_clock_moment()},
                           &error));
  ks_recorder_activate(true);
  ks_thread *thread = ks_recorder_thread();
  ks_recorder_set_metadata("Kokkos Version", "5.0.2");
  ks_recorder_warn(KS_WARN_EXTRA_POP, "");
  ks_series_record(ks_series_create("load", ""), 2);
  ks_section_start(thread, ks_section_create(thread, "whole"));
  ks_frame_begin(thread, KS_REGION, "step", 0);
  const ks_timer *step = thread->top;
  record_memory(thread, "kept", false);
  record_memory(thread, "freed", false);
  record_memory(thread, "freed", true);
  ks_frame_begin_copy(thread, &(ks_copy){.route = {"Host", "a", "Host", "b"}, .bytes = 8});
  ks_frame_pop(thread, KS_COPY);
  uint64_t kernel = ks_frame_begin(thread, KS_FOR, "ended", 1);
  ks_gauge_record(ks_gauge_create("Meters", "ops", "", KS_MERGE_SUM), thread->top, 3);
  ks_frame_end(thread, kernel);
  ks_frame_begin_under(thread, step, KS_REDUCE, "open");
  ks_recorder_set_origin("tags.size", "40");
  const ks_locations_cell *location =
      KS_CELL(locations, .module = ks_recorder_text("a.out"), .offset = 1);
  KS_SET(KS_CELL(samples, .node = step, .stack = KS_CELL(stacks, .location = location))->seconds,
         1);
  KS_SET(KS_CELL(windows, .node = step)[1].calls, 1);
  ks_tuning_state *tuning = ks_recorder_take(sizeof *tuning);
  tuning->context = ks_recorder_text("[]:x");
  KS_RECORD_ITEM(tunings, tuning);
}

static size_t count_used_words(void) {
  enum { SPARE = 32 };
  const uint64_t *words = (const uint64_t *)ks_recorded();
  size_t count = ks_own_arena().size / sizeof *words - SPARE;
  while (!words[count - 1]) count--;
  return count + SPARE;
}

static void read_arena(ks_arena_view view) {
  ks_profile profile = ks_snapshot(view, 0);
  ks_buffer out = {0};
  ks_profile_put_json(&out, &profile);
  ks_report_text(&out, &profile, &(ks_style){.width = 80});
  ks_buffer_free(&out);
  ks_stacks stacks = {0};
  ks_stacks_add(&stacks, &profile, view, 0);
  ks_stacks_sort(&stacks);
  ks_stacks_free(&stacks);
  ks_profile_free(&profile);
}

void fuzz_one(const ks_buffer *input) {
  static size_t used;
  if (!used) {
    record();
    used = count_used_words();
  }
  const damage *damages = (const damage *)input->bytes;
  size_t damage_count = input->size / sizeof *damages, count = used;
  for (size_t i = 0; i < damage_count; i++)
    if (damages[i].shift == CUT) count = 1 + damages[i].word % used;
  // Exactly as large as it must be, so that the sanitizer sees a read past the end.
  uint64_t *words = ks_zeroed(count, sizeof *words);
  memcpy(words, ks_recorded(), count * sizeof *words);
  for (size_t i = 0; i < damage_count; i++)
    if (damages[i].shift != CUT)
      words[damages[i].word % count] += (uint64_t)damages[i].amount << damages[i].shift % 64;
  ks_arena_view view = {(const ks_arena_header *)words, count * sizeof *words};
  if (ks_arena_view_is_valid(view)) read_arena(view);
  free(words);
}
