#pragma once

#include "report/report.h"

// The end of a line about the peak resident memory, as several upstream tools word it.
void ks_put_peak_rss(ks_buffer *out, const ks_profile *profile, bool with_spread);
