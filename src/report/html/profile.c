// The page of one profile.
#include "report/html/data.h"

#include "analysis/copies.h"
#include "analysis/findings.h"
#include "analysis/invert.h"
#include "base/intern.h"
#include "base/json.h"
#include "report/parts.h"

static void put_findings(ks_page *page) {
  ks_buffer *out = page->out;
  ks_findings findings = ks_findings_of(&page->names);
  ks_html_open(out, "findings", "[");
  KS_EACH (finding, findings) {
    ks_html_open_item(out);
    ks_html_text(out, "title", finding->title);
    ks_html_text(
        out, "evidence",
        finding->site.function
            ? ks_format("In %s. %s", ks_function_and_line(finding->site), finding->evidence)
            : finding->evidence);
    ks_html_text(out, "cure", finding->cure);
    ks_json_number_member(out, "seconds", finding->seconds);
    ks_json_number_member(out, "bytes", finding->bytes);
    ks_json_number_member(out, "share", finding->share);
    ks_json_number_member(out, "node", ks_html_node(finding->node));
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(findings.at);
}

static void put_copies(ks_buffer *out, const ks_profile *profile) {
  ks_directions directions = ks_copy_directions(profile);
  ks_html_open(out, "copies", "[");
  KS_EACH (way, directions) {
    ks_html_open_item(out);
    ks_html_text(out, "name", way->name);
    ks_json_number_member(out, "calls", way->calls);
    ks_json_number_member(out, "bytes", way->bytes);
    ks_json_number_member(out, "cost", way->cost / profile->ranks.count);
    ks_put(out, "}");
  }
  ks_put(out, "]");
  free(directions.at);
}

static void put_counters(ks_buffer *out, const ks_profile *profile) {
  ks_html_open(out, "counters", "[");
  KS_EACH (counter, profile->counters) {
    ks_html_open_item(out);
    ks_html_text(out, "name", counter->name);
    ks_html_text(out, "unit", counter->unit);
    for (const ks_field *field = ks_sample_fields; field->key; field++)
      ks_json_number_member(out, field->key, ks_field_of(&counter->sample, field));
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

void ks_report_html(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_buffer json = {0};
  ks_page page = ks_page_open(&json, profile, style);
  ks_profile flat = ks_flattened(profile);
  ks_put(&json, "{");
  ks_html_put_run(&page);
  ks_html_put_nodes(&page, "flat", &flat);
  put_findings(&page);
  put_copies(&json, profile);
  put_counters(&json, profile);
  ks_html_put_memory(&page);
  ks_html_put_part(&page, "tuning", ks_put_tuning);
  ks_html_put_part(&page, "steps", ks_put_steps);
  ks_put(&json, "}");
  ks_html_put_document(out, &json);
  ks_profile_free(&flat);
  ks_page_close(&page);
}
