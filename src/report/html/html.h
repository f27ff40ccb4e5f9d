// The report as one HTML file. C writes the figures as JSON; the files in page/ draw them.
#pragma once

#include "analysis/diff.h"
#include "report/report.h"

void ks_report_diff_html(ks_buffer *out, const ks_diff *diff, const ks_style *style);
