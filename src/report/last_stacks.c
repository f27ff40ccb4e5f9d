// Where the main threads of a run that did not finish, or has not yet, were seen last.
#include "report/parts.h"

#include "analysis/code.h"
#include "base/intern.h"

enum { MOST_PLACES = 3, MOST_FRAMES = 8 };

typedef struct {
  const ks_last_stacks_row *row;
  ks_ranks ranks;
} place;

// The exact ones first, and then the rarest, since the odd one out is the likely cause.
static int by_interest(const void *a, const void *b) {
  const place *left = a, *right = b;
  int order = ks_descending(strcmp(left->row->state, KS_CRASHED) == 0,
                            strcmp(right->row->state, KS_CRASHED) == 0);
  if (!order) order = left->ranks.count - right->ranks.count;
  return order ? order : ks_ranks_first(&left->ranks) - ks_ranks_first(&right->ranks);
}

static void put_place(ks_page *page, const place *one) {
  const ks_profile *profile = page->profile;
  const char *who =
      profile->run.world_size > 1
          ? ks_format(" of rank%s %s", ks_plural(one->ranks.count), ks_ranks_text(&one->ranks))
          : "";
  if (strcmp(one->row->state, KS_CRASHED) == 0)
    ks_page_say(page, KS_STRONG, "Stack%s at the crash:", who);
  else
    ks_page_say(page, KS_STRONG, "Stack%s at the last sample, %s %s earlier:", who,
                strcmp(one->row->state, KS_BLOCKED) == 0 ? "blocked" : "running",
                ks_seconds(one->row->age).text);
  int64_t stack = one->row->stack;
  for (size_t shown = 0; stack != KS_NO_ROW && shown < MOST_FRAMES; shown++) {
    const char *callee = ks_callee_of_stack(profile, stack);
    ks_page_say(page, KS_PLAIN, "  %s",
                callee ? callee : ks_function_and_line(ks_innermost_line(profile, stack)));
    stack = KS_ROW(profile, stacks, stack)->caller;
  }
}

void ks_put_last_stacks(ks_page *page) {
  KS_ARRAY(place) places = {0};
  ks_map known = {0};
  KS_EACH_ROW (row, page->profile, last_stacks) {
    if (row->stack == KS_NO_ROW) continue;
    size_t *at = ks_map_at(&known, (ks_key){.first = row->state, .number = (uint64_t)row->stack});
    KS_APPEND_ONCE(places, at, (place){.row = row});
    ks_ranks_include(&places.at[*at - 1].ranks, (int)row->rank);
  }
  KS_SORT(places, by_interest);
  KS_EACH (one, places) {
    if (one < places.at + MOST_PLACES) put_place(page, one);
    free(one->ranks.spans.at);
  }
  free(places.at);
  ks_map_free(&known);
}
