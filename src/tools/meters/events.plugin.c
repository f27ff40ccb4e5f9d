#include "tools/meters/events_plugin.h"

#include <papi.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <string.h>

static bool owns_papi;

static bool add_native(const char *name, ks_event_recipe *recipe) {
  struct perf_event_attr attributes = {0};
  pfm_perf_encode_arg_t request = {.attr = &attributes, .size = sizeof request};
  if (recipe->count == KS_MOST_TERMS || pfm_initialize() != PFM_SUCCESS ||
      pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request) != PFM_SUCCESS)
    return false;
  recipe->codes[recipe->count++] =
      (ks_event_code){attributes.type, attributes.config, attributes.config1, attributes.config2};
  return true;
}

static bool write_formula(const PAPI_event_info_t *preset, ks_event_recipe *recipe) {
  bool subtracts = strcmp(preset->derived, "DERIVED_SUB") == 0;
  size_t room = sizeof recipe->formula;
  if (*preset->postfix)
    return (size_t)snprintf(recipe->formula, room, "%s", preset->postfix) < room;
  for (unsigned i = 1;
       i < preset->count && (subtracts || strcmp(preset->derived, "DERIVED_ADD") == 0); i++) {
    size_t used = strlen(recipe->formula);
    snprintf(recipe->formula + used, room - used, "N%u|%c|", i, subtracts ? '-' : '+');
  }
  return !strstr(preset->derived, "_PS"); // per second, by the cycles
}

static ks_event_search look_up(const char *name, ks_event_recipe *recipe) {
  *recipe = (ks_event_recipe){.formula = "N0|"};
  if (strncmp(name, "PAPI_", strlen("PAPI_")) != 0)
    return add_native(name, recipe) ? KS_EVENT_FOUND : KS_EVENT_UNKNOWN;
  if (!PAPI_is_initialized()) owns_papi = PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT;
  int code;
  PAPI_event_info_t preset = {0};
  if (!PAPI_is_initialized()) return KS_EVENT_NOT_ON_THIS_CPU;
  if (PAPI_event_name_to_code(name, &code) != PAPI_OK) return KS_EVENT_UNKNOWN;
  bool is_usable = PAPI_get_event_info(code, &preset) == PAPI_OK && preset.count > 0;
  for (unsigned i = 0; is_usable && i < preset.count; i++)
    is_usable = add_native(preset.name[i], recipe);
  return is_usable && write_formula(&preset, recipe) ? KS_EVENT_FOUND : KS_EVENT_NOT_ON_THIS_CPU;
}

static void finish(void) {
  if (owns_papi) PAPI_shutdown();
  owns_papi = false;
}

KS_EXPORT const ks_events_plugin kscope_plugin_events = {KS_PLUGIN_HEAD(ks_events_plugin), look_up,
                                                         finish};
