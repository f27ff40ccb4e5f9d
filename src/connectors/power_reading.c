#include "connectors/power_reading.h"

#include "base/text.h"

#include <string.h>

// A socket's number is in the key itself, or in that of the object round it.
static void read_member(ks_power_reading *reading, size_t *socket, const char *key, size_t length,
                        double value) {
  static const char word[] = "socket_";
  const char *named = memmem(key, length, word, strlen(word));
  if (named) *socket = strtoul(named + strlen(word), NULL, 10);
  if (ks_starts_with(key, "power_node")) reading->node = value;
  if (*socket >= KS_MAX_SOCKETS) return;
  reading->socket_count = KS_MAX(reading->socket_count, *socket + 1);
  if (ks_starts_with(key, "power_cpu")) reading->sockets[*socket].cpu = value;
  if (ks_starts_with(key, "power_mem")) reading->sockets[*socket].memory = value;
  if (ks_starts_with(key, "power_gpu") || ks_starts_with(key, "GPU_"))
    reading->sockets[*socket].gpus += value;
}

ks_power_reading ks_power_reading_of(const char *json) {
  ks_power_reading reading = {0};
  size_t socket = KS_MAX_SOCKETS;
  for (const char *open, *close; (open = strchr(json, '"')) && (close = strchr(open + 1, '"'));) {
    json = close + 1;
    if (*json == ':')
      read_member(&reading, &socket, open + 1, close - open - 1, strtod(json + 1, NULL));
  }
  return reading;
}

// No JSON string holds a raw line break, so each one is layout.
void ks_put_json_on_one_line(ks_buffer *out, const char *json) {
  while (*json) {
    size_t length = strcspn(json, "\n");
    ks_put_bytes(out, json, length);
    if (length > 0 && json[length - 1] == ',') ks_put(out, " ");
    json += length + strspn(json + length, "\n ");
  }
  ks_put(out, "\n");
}
