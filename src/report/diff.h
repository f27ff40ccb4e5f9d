#pragma once
#include "analysis/diff.h"
#include "report/report.h"

void ks_report_diff(ks_buffer *out, const ks_diff *diff, const ks_style *style);
