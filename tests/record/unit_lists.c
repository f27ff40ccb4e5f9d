#include "unit.h"

#include "profile/snapshot.h"
#include "record/cells.h"

static void open_recorder(void) {
  ks_error error;
  if (!ks_recorded())
    assert_true(ks_recorder_open(
        (ks_recorder_setup){.program = "unit", .origin = ks_clock_moment()}, &error));
}

static ks_series *take_series(const char *name) {
  ks_series *series = ks_recorder_take(sizeof *series);
  series->name = ks_recorder_text(name);
  series->count = 1;
  return series;
}

static size_t counters_seen(void) {
  ks_profile profile = ks_snapshot(ks_own_arena(), 0);
  size_t count = profile.counters.count;
  ks_profile_free(&profile);
  return count;
}

// As when a second thread overtakes the first between taking and publishing.
TEST(items_may_be_published_in_any_order_but_never_in_a_circle) {
  open_recorder();
  ks_series *earlier = take_series("earlier"), *later = take_series("later");
  KS_RECORD_ITEM(series, later);
  KS_RECORD_ITEM(series, earlier);
  assert_int_equal(counters_seen(), 2);
  earlier->link.next = &later->link;
  assert_int_equal(counters_seen(), 2);
}

TEST(windows_double_and_keep_their_sums) {
  open_recorder();
  ks_windows_cell *series = KS_CELL(windows, .node = NULL);
  for (int step = 0; step < 400; step++) {
    size_t window = ks_window_at((step + 0.5) * KS_FIRST_WINDOW_SECONDS);
    KS_ADD(series[window].calls, 1);
  }
  ks_profile profile = ks_snapshot(ks_own_arena(), 0);
  assert_true(profile.run.window == 4 * KS_FIRST_WINDOW_SECONDS);
  assert_int_equal(KS_ROW_COUNT(&profile, windows), 100);
  KS_EACH_ROW (row, &profile, windows) assert_true(row->calls == 4);
  ks_profile_free(&profile);
}

RUN_TESTS(T(items_may_be_published_in_any_order_but_never_in_a_circle),
          T(windows_double_and_keep_their_sums))
