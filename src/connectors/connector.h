// What all connectors do as they start and stop.
#pragma once

#include "base/diagnostics.h"
#include "record/listener.h"

typedef enum { KS_UNFENCED_BY_DEFAULT, KS_FENCED_BY_DEFAULT } ks_connector_fencing;

// Adds the listener. KOKKOS_TOOLS_GLOBALFENCES overrides `fencing`.
bool ks_connector_listen(ks_listener listener, ks_connector_fencing fencing, ks_error *error);

// Upstream's banners, which job scripts look for.
void ks_connector_print_banner(const char *text);
void ks_connector_greet(const char *title);
void ks_connector_take_leave(const char *title);
