// caliper: kernels, regions, fences and copies as regions of Caliper's annotation interface.
#include "base/library.h"
#include "base/printable.h"
#include "connectors/connector.h"
#include "toolkit/tool.h"

// The build fills this in with the path of an installation that it finds.
#ifndef KS_CALIPER_LIBRARY
#define KS_CALIPER_LIBRARY "libcaliper.so"
#endif

static void (*begin_region)(const char *name), (*end_region)(const char *name);
static int (*is_initialized)(void);

// Sections may overlap, and Caliper gives up at the first region that does not nest. It also ends
// as the program exits, which may be before the last kernel does.
static bool is_forwarded(const ks_timer *timer) {
  ks_kind kind = timer->kind;
  return (ks_is_kernel(kind) || kind == KS_REGION || kind == KS_FENCE || kind == KS_COPY) &&
         is_initialized();
}

static void begin(void *context, const ks_event *event, uint64_t *note) {
  if (is_forwarded(event->timer)) begin_region(ks_label_or_placeholder(event->timer->label));
}

static void end(void *context, const ks_event *event, uint64_t *note) {
  if (is_forwarded(event->timer)) end_region(ks_label_or_placeholder(event->timer->label));
}

static bool start(const ks_options *options, ks_error *error) {
  const char *files[] = {KS_CALIPER_LIBRARY, "libcaliper.so.2", NULL};
  ks_library library;
  if (!ks_library_open(&library, "cali_begin_region", files, error))
    return KS_FAIL(error, "%s; put the folder of Caliper's shared library in LD_LIBRARY_PATH",
                   error->text);
  void (*initialize)(void) = ks_library_symbol(library, "cali_init");
  is_initialized = ks_library_symbol(library, "cali_is_initialized");
  begin_region = ks_library_symbol(library, "cali_begin_region");
  end_region = ks_library_symbol(library, "cali_end_region");
  if (!initialize || !is_initialized || !end_region)
    return KS_FAIL(error, "this Caliper lacks some of the calls of cali.h");
  initialize();
  return ks_connector_listen((ks_listener){.begin = begin, .end = end}, KS_FENCED_BY_DEFAULT,
                             error);
}

const ks_tool ks_tool_caliper = {
    .name = "caliper",
    .summary = "Annotates kernels, regions, fences and copies for Caliper; CALI_CONFIG sets it up.",
    .start = start,
};
