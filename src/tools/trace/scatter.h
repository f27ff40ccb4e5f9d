// The plots of a timeline: one for each counter, and one of the costliest frames. Times in seconds.
#pragma once
#include "report/plot.h"

void ks_scatter_add_sample(ks_plots *plots, const char *counter, const char *unit, int rank,
                           ks_point point);
void ks_scatter_add_frame(ks_plots *plots, const char *name, ks_point start_and_length);
bool ks_scatter_write(ks_plots *plots, const char *folder, ks_error *error);
