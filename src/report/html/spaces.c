// Each memory space for the page: its use over time, and who held it at the peak and at the end.
#include "report/html/data.h"

#include "analysis/holders.h"
#include "base/json.h"
#include "base/printable.h"

static void put_holder(ks_buffer *out, const ks_holder *holder) {
  ks_html_open_item(out);
  ks_html_text(out, "name", ks_label_or_placeholder(holder->name));
  ks_json_number_member(out, "node", ks_html_node(holder->node));
  ks_json_number_member(out, "bytes", holder->bytes);
  ks_json_number_member(out, "count", holder->count);
  ks_put(out, "}");
}

static void put_left_live(ks_page *page, const ks_space *space) {
  double bytes;
  ks_holders holders = ks_holders_left_live(space, page->profile, &bytes);
  ks_html_open(page->out, "leftLive", "[");
  KS_EACH (holder, holders) put_holder(page->out, holder);
  ks_put(page->out, "]");
  ks_json_number_member(page->out, "live", bytes);
  free(holders.at);
}

static void put_space(ks_page *page, const ks_space *space) {
  ks_buffer *out = page->out;
  ks_html_open_item(out);
  ks_html_text(out, "name", space->name);
  ks_json_number_member(out, "peak", space->peak);
  ks_json_number_member(out, "rank", space->peak_rank);
  ks_json_number_member(out, "node", ks_html_node(space->peak_node));
  ks_json_number_member(out, "allocations", space->allocations);
  ks_json_number_member(out, "step", space->timeline_step);
  ks_html_open(out, "timeline", "[");
  KS_EACH (bytes, space->timeline) {
    ks_json_element(out, NULL);
    ks_json_number(out, *bytes);
  }
  ks_put(out, "]");
  ks_holders holders = ks_holders_by_label(&space->at_peak, page->profile);
  ks_html_open(out, "atPeak", "[");
  KS_EACH (holder, holders) put_holder(out, holder);
  ks_put(out, "]");
  free(holders.at);
  if (!ks_profile_has_warning(page->profile, KS_WARN_MPI_FINALIZED_FIRST))
    put_left_live(page, space);
  ks_put(out, "}");
}

void ks_html_put_memory(ks_page *page) {
  ks_html_open(page->out, "spaces", "[");
  KS_EACH (space, page->profile->spaces) put_space(page, space);
  ks_put(page->out, "]");
}
