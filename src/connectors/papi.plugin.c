#include "connectors/papi_plugin.h"

#include <papi.h>

KS_EXPORT const ks_papi_plugin kscope_plugin_papi = {
    .head = KS_PLUGIN_HEAD(ks_papi_plugin),
    .begin = PAPI_hl_region_begin,
    .read = PAPI_hl_read,
    .end = PAPI_hl_region_end,
    .explain = PAPI_strerror,
};
