// The layouts of a study. Each is one file.
#pragma once

#include "analysis/study/study.h"
#include "report/report.h"

typedef void ks_study_layout(ks_buffer *out, const ks_study *study, const ks_style *style);

typedef struct {
  const char *name, *summary;
  ks_study_layout *write;
} ks_study_format;

enum { KS_STUDY_FORMAT_COUNT = 4 };
extern const ks_study_format ks_study_formats[KS_STUDY_FORMAT_COUNT];

ks_study_layout ks_study_text, ks_study_csv, ks_study_json, ks_study_html;

// Whether a label reaches the style's threshold at any point of the series.
bool ks_is_label_shown(const ks_study_series *series, size_t row, const ks_style *style);
// What a label, or with NULL the run, took at a point.
static inline ks_typical ks_seconds_at(const ks_study *study, const ks_study_point *point,
                                       const ks_study_label *label) {
  return label ? point->labels[label - study->labels.at].seconds : point->seconds;
}
