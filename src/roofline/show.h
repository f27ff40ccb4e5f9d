// The roofline for people: as tables, and as a plot.
#pragma once

#include "base/units.h"
#include "catalog/options.h"
#include "roofline/kernels.h"

#define KS_ROOFLINE_REMEDY                                                                         \
  "no kernel has flops and bytes; declare them with --work FILE, in lines of FLOPS BYTES LABEL "   \
  "for one call, or count them with --meters roofline or, on a GPU, --tools +gpu-counters"

ks_style ks_roofline_style(const ks_options *options, int descriptor);
// Only the ceilings, if there is no profile.
void ks_roofline_put_tables(ks_buffer *out, const ks_roofline *roofline, const ks_style *style);
bool ks_roofline_save_plot(const ks_roofline *roofline, const char *path, ks_error *error);

// For both: the machine in a line, and the sentences without which the figures would mislead.
const char *ks_roofline_machine(const ks_ceilings *ceilings);
ks_strings ks_roofline_notes(const ks_roofline *roofline);
// Three significant digits, with no unit.
ks_figure ks_roofline_figure(double value);
