// Shows a subscriber libsycl's calls of the Unified Runtime by rebinding them. In oneAPI 2025, once
// XPTI has a subscriber to those calls, it keeps an event for every one: some microseconds and
// kilobytes for each kernel, which are never given back.
#pragma once

#include "gpu/sycl/ur.h"

// Once, before any queue exists. False if no libsycl imports any.
bool ks_ur_rebind_imports(ks_library loader, ks_xpti_subscriber *subscriber);
