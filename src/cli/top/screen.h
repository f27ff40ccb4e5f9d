// What kscope top shows.
#pragma once

#include "cli/top/glance.h"
#include "report/report.h"

// `out` starts empty. `before` is the glance of the last refresh, or NULL. A `height` of zero sets
// no limit.
void ks_put_screen(ks_buffer *out, const ks_glance *now, const ks_glance *before,
                   const ks_style *style, size_t height);
