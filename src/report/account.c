// The account of a run, and how the run changes over time.
#include "report/parts.h"

#include "analysis/account.h"
#include "analysis/changes.h"
#include "base/intern.h"

void ks_put_account(ks_page *page) {
  static const ks_column columns[] = {{"share", 0}, {"time", 0}, {0}};
  const double least_share = 0.0005;
  const ks_run *run = &page->profile->run;
  ks_account account = ks_account_of(page->profile);
  ks_grid grid = {.title = "Account", .columns = columns};
  for (const ks_account_part *part = ks_account_parts; part->title; part++) {
    double seconds = ks_field_of(&account, &part->field);
    if (seconds > least_share * account.elapsed)
      KS_GRID_ROW(&grid, ((ks_grid_row){0, part->title, ""}), ks_percent(seconds, account.elapsed),
                  ks_seconds(seconds));
  }
  if (run->startup > 0.02 * account.elapsed)
    KS_GRID_ROW(&grid, ((ks_grid_row){0, "", "(start-up, before Kokkos::initialize)"}), KS_BLANK,
                ks_seconds(run->startup));
  if (run->shutdown > 0.02 * account.elapsed)
    KS_GRID_ROW(&grid, ((ks_grid_row){0, "", "(shutdown, after the profile's end)"}), KS_BLANK,
                ks_seconds(run->shutdown));
  ks_page_gap(page);
  ks_page_put_grid(page, &grid);
}

void ks_put_changes(ks_page *page) {
  ks_changes_over_time changes = ks_changes_of(&page->names);
  if (changes.count) {
    ks_page_gap(page);
    ks_page_say(page, KS_STRONG, "Over time");
  }
  KS_EACH (change, changes)
    ks_page_say(page, KS_PLAIN, "  %s%s", change->text,
                change->site.function ? ks_format(" In %s.", ks_function_and_line(change->site))
                                      : "");
  free(changes.at);
}
