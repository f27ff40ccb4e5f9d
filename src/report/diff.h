// The layouts of a diff.
#pragma once
#include "analysis/diff.h"
#include "report/page.h"

typedef void ks_diff_layout(ks_buffer *out, const ks_diff *diff, const ks_style *style);

ks_diff_layout ks_report_diff, ks_report_diff_markdown, ks_report_diff_json, ks_report_diff_csv;

typedef struct {
  const char *name, *summary;
  ks_diff_layout *write;
  bool is_brief; // it shows one screen of rows unless more are asked for
} ks_diff_format;

enum { KS_DIFF_FORMAT_COUNT = 5 };
extern const ks_diff_format ks_diff_formats[KS_DIFF_FORMAT_COUNT];

// Parts of the text, for any typesetter. The page is that of `diff->after`.
void ks_put_diff_conclusion(ks_page *page, const ks_diff *diff);
void ks_put_diff_setup(ks_page *page, const ks_diff *diff);
void ks_put_diff_account(ks_page *page, const ks_diff *diff);

// Why a gate fails: a sentence for the run, and each label and memory peak, that is over the diff's
// limit, and one if some profile is not whole.
ks_strings ks_breaches_of(const ks_diff *diff);
// What whole runs leave open and how many would decide it, or NULL.
const char *ks_doubt_of(const ks_diff *diff);
