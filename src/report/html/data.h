// The members of the page's JSON, whose types are spelled out in page/data.js. Each function adds
// to the object that is open in its buffer. Times are seconds on the mean rank.
#pragma once

#include "analysis/over_time.h"
#include "report/page.h"

// Made by cmake/KscopePage.cmake from page/: all that comes before the JSON, and after it.
extern const unsigned char ks_html_head[], ks_html_tail[];

// The parts of a main thread's activity, which are also the names of their colours.
extern const char *const ks_html_part_keys[KS_PART_COUNT];

void ks_html_open(ks_buffer *out, const char *key, const char *bracket);
void ks_html_open_item(ks_buffer *out); // an object in an array
void ks_html_text(ks_buffer *out, const char *key, const char *text);
// Wraps the JSON in the page, and frees it.
void ks_html_put_document(ks_buffer *out, ks_buffer *json);

extern const ks_typesetter ks_html_typesetter; // adds to the array that is open
// The paragraphs and tables that a part of the text report prints.
void ks_html_put_part(ks_page *page, const char *key, void (*part)(ks_page *));
// What ran, how it ended, and its warnings.
void ks_html_put_run(ks_page *page);
// One array for each figure, of the page's profile or one derived from it.
void ks_html_put_nodes(ks_page *page, const char *key, const ks_profile *tree);
void ks_html_put_memory(ks_page *page);
void ks_html_put_overview(ks_page *page);
void ks_html_put_windows(ks_page *page);
void ks_html_put_code(ks_page *page);

// In whole multiples of `unit`, which keeps the page small. One that is zero throughout is left
// out.
void ks_html_put_series(ks_buffer *out, const char *key, const ks_by_window *series, size_t count,
                        double unit);
// The unit of every series of seconds.
static inline double ks_html_tick(const ks_profile *profile) { return profile->run.window / 1e4; }

static inline double ks_html_node(uint32_t node) { return node == KS_NO_NODE ? -1.0 : node; }
