// Stands in for Variorum 0.8, or with FLAT for 0.7, on a node with three sockets.
#include "base/compiler.h"

#include <stdlib.h>
#include <string.h>

#ifdef FLAT
#define GET_POWER variorum_get_node_power_json
static const char reading[] =
    "{\"host\": \"node\", \"timestamp\": 1, \"power_node_watts\": 400.5, "
    "\"power_cpu_watts_socket_0\": 100.0, \"power_mem_watts_socket_0\": 10.0, "
    "\"power_gpu_watts_socket_0\": 70.0, \"power_cpu_watts_socket_1\": 101.0, "
    "\"power_cpu_watts_socket_2\": 102.0}";
#else
#define GET_POWER variorum_get_power_json
static const char reading[] =
    "{\n    \"node\": {\n        \"timestamp\": 1,\n        \"socket_0\": {\n"
    "\"power_cpu_watts\": 100.0,\n\"power_mem_watts\": 10.0,\n"
    "\"power_gpu_watts\": {\n\"GPU_0\": 30.0,\n\"GPU_1\": 40.0\n}\n},\n"
    "\"socket_1\": {\n\"power_cpu_watts\": 101.0\n},\n"
    "\"socket_2\": {\n\"power_cpu_watts\": 102.0\n},\n\"power_node_watts\": 400.5\n}\n}";
#endif

KS_EXPORT const char *variorum_get_current_version(void) { return "made up"; }

KS_EXPORT int GET_POWER(char **json) {
  if (getenv("UNKNOWN_MACHINE")) exit(255); // as the real one does
  *json = strdup(reading);
  return 0;
}
