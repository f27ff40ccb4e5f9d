#include "tools/connectors/connector.h"

#include "record/recorder.h"
#include "tools/host.h"

#define RULE "-----------------------------------------------------------\n"

bool ks_connector_listen(ks_listener listener, ks_connector_fencing fencing, ks_error *error) {
  if (!ks_recorder_listen(listener, error)) return false;
  if (ks_variable_is_on("KOKKOS_TOOLS_GLOBALFENCES", fencing == KS_FENCED_BY_DEFAULT))
    ks_wish_for_device_fences();
  return true;
}

void ks_connector_greet(const char *title) {
  ks_announce(RULE "KokkosP: %s %s\n" RULE, title, ks_sequence_text());
}

void ks_connector_take_leave(const char *title) {
  ks_announce(RULE "KokkosP: Finalization of %s. Complete.\n" RULE, title);
}
