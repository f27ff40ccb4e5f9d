#include "report/study/study.h"

const ks_study_format ks_study_formats[] = {
    {"text", "What varies, the times, and what stops the scaling or what changed when.",
     ks_study_text},
    {"csv", "One row for each point and label.", ks_study_csv},
    {"json", "All of the study, for scripts.", ks_study_json},
    {"html", "One offline page, with plots that can be saved as SVG.", ks_study_html},
};

bool ks_is_label_shown(const ks_study_series *series, size_t row, const ks_style *style) {
  KS_EACH (point, series->points) {
    const ks_label_figures *its = &point->labels[row];
    if ((its->seconds.max > 0 || its->calls > 0) &&
        100 * its->seconds.median >= style->threshold * point->seconds.median)
      return true;
  }
  return false;
}
