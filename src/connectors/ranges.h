// The listener of nvtx and roctx: a range for each kernel, region, section and fence.
#pragma once

#include "connectors/annotator.h"

// Marks the start of the run, and names the thread if the vendor can.
void ks_ranges_mark_start(const ks_annotator *vendor);
bool ks_ranges_start(const ks_annotator *vendor, ks_error *error);
void ks_ranges_stop(const ks_annotator *vendor);
