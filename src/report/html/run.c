// What the page says about a run as a whole, in the text report's own words.
#include "report/html/data.h"

#include "analysis/account.h"
#include "analysis/code_tree.h"
#include "base/intern.h"
#include "base/json.h"
#include "profile/origin.h"
#include "report/parts.h"

static void put_paragraph(ks_page *page, ks_tone tone, const char *text) {
  static const char *const tones[] = {"plain", "strong", "faint", "alarm"};
  ks_html_open_item(page->out);
  ks_html_text(page->out, "tone", tones[tone]);
  ks_html_text(page->out, "text", text);
  ks_put(page->out, "}");
}

static void put_string(ks_buffer *out, const char *text) {
  ks_json_element(out, NULL);
  ks_json_string(out, text);
}

static void put_grid(ks_page *page, const ks_grid *grid) {
  ks_buffer *out = page->out;
  ks_html_open_item(out);
  ks_html_text(out, "title", grid->title ? grid->title : "");
  ks_html_open(out, "columns", "[");
  size_t count = 0;
  for (; grid->columns[count].title; count++) put_string(out, grid->columns[count].title);
  ks_put(out, "]");
  ks_html_open(out, "rows", "[");
  const ks_figure *cell = grid->cells.at;
  KS_EACH (row, grid->rows) {
    ks_html_open_item(out);
    ks_html_text(out, "name", row->name);
    ks_html_text(out, "note", row->note);
    ks_json_number_member(out, "indent", (double)row->indent);
    ks_html_open(out, "cells", "[");
    for (size_t i = 0; i < count; i++) put_string(out, (cell++)->text);
    ks_put(out, "]}");
  }
  ks_put(out, "]}");
}

const ks_typesetter ks_html_typesetter = {put_paragraph, put_grid};

void ks_html_put_part(ks_page *page, const char *key, void (*part)(ks_page *)) {
  const ks_style *asked = page->style;
  const ks_style every_row = {.full_names = asked->full_names, .per = asked->per};
  ks_html_open(page->out, key, "[");
  page->typesetter = &ks_html_typesetter;
  page->style = &every_row;
  part(page);
  page->style = asked;
  page->typesetter = NULL;
  ks_put(page->out, "]");
}

static void put_settings(ks_buffer *out, const char *key, const ks_settings *settings) {
  ks_html_open(out, key, "[");
  KS_EACH (setting, *settings) {
    ks_html_open_item(out);
    ks_html_text(out, "name", setting->key);
    ks_html_text(out, "value", setting->value);
    ks_put(out, "}");
  }
  ks_put(out, "]");
}

// A list, such as the command or the hosts, takes one line.
static void put_origin(ks_buffer *out, const ks_profile *profile) {
  ks_settings facts = {0};
  ks_map places = {0};
  KS_EACH (fact, profile->origin) {
    const char *section = ks_intern_bytes(fact->key, strcspn(fact->key, "."));
    ks_origin_form form = ks_origin_form_of(section);
    if (form == KS_ORIGIN_WORD || form == KS_ORIGIN_OBJECT)
      KS_APPEND(facts, *fact);
    else if (!(*ks_map_at(&places, (ks_key){.first = section}))++)
      KS_APPEND(facts,
                (ks_setting){section, ks_origin_joined(profile, section,
                                                       form == KS_ORIGIN_LIST ? " " : ", ")});
  }
  put_settings(out, "origin", &facts);
  ks_map_free(&places);
  free(facts.at);
}

void ks_html_put_run(ks_page *page) {
  const ks_profile *profile = page->profile;
  const ks_run *run = &profile->run;
  ks_buffer *out = page->out;
  ks_html_text(out, "program", *profile->program ? profile->program : "the program");
  ks_html_text(out, "id", profile->run_id);
  ks_json_number_member(out, "date", run->date);
  ks_json_number_member(out, "ranks", profile->ranks.count);
  ks_json_number_member(out, "complete", run->complete);
  ks_json_number_member(out, "elapsed", run->elapsed);
  ks_json_number_member(out, "whole", run->elapsed_sum / profile->ranks.count);
  ks_json_number_member(out, "rss", run->rss.max);
  ks_html_put_part(page, "heading", ks_put_heading);
  ks_html_put_part(page, "warnings", ks_put_warnings);
  put_origin(out, profile);
  put_settings(out, "metadata", &profile->metadata);
  ks_profile whole = ks_was_sampled(profile) ? ks_with_host_code(profile) : ks_profile_empty();
  ks_html_put_nodes(page, "tree", whole.nodes.count ? &whole : profile);
  ks_profile_free(&whole);
}
