#pragma once

#include "catalog/options.h"

// Records what is being run, with which options, and where. Runs under ks_guarded.
void ks_origin_record(const ks_options *options);
