// What kscope top shows.
#pragma once

#include "cli/top/status.h"
#include "report/report.h"

// `out` starts empty. `before` is the status of the last refresh, or NULL. A `height` of zero sets
// no limit.
void ks_put_screen(ks_buffer *out, const ks_status *now, const ks_status *before,
                   const ks_style *style, size_t height);
