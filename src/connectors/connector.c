#include "connectors/connector.h"

#include "base/intern.h"
#include "record/recorder.h"
#include "toolkit/host.h"
#include "toolkit/output.h"

#include <unistd.h>

#define RULE "-----------------------------------------------------------\n"

bool ks_connector_listen(ks_listener listener, ks_connector_fencing fencing, ks_error *error) {
  if (!ks_recorder_listen(listener, error)) return false;
  if (ks_variable_is_on("KOKKOS_TOOLS_GLOBALFENCES", fencing == KS_FENCED_BY_DEFAULT))
    ks_host_require_fences(KS_FENCES_ON_DEVICES);
  return true;
}

void ks_connector_print_banner(const char *text) {
  ks_buffer banner = {0};
  ks_printf(&banner, RULE "KokkosP: %s\n" RULE, text);
  ks_print(STDOUT_FILENO, &banner);
  ks_buffer_free(&banner);
}

void ks_connector_greet(const char *title) {
  if (ks_is_first_rank()) ks_connector_print_banner(ks_format("%s %s", title, ks_sequence_text()));
}

void ks_connector_take_leave(const char *title) {
  if (ks_is_first_rank())
    ks_connector_print_banner(ks_format("Finalization of %s. Complete.", title));
}
