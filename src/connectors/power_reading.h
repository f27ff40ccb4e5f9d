// Variorum's JSON about a node's power, in its flat form (0.6, 0.7) or its nested one (0.8). Its
// shape is fixed, so reading it needs no JSON package.
#pragma once

#include "base/buffer.h"

enum { KS_MAX_SOCKETS = 64 };

// In watts; zero where Variorum gives none.
typedef struct {
  double node;
  size_t socket_count;
  struct {
    double cpu, memory, gpus;
  } sockets[KS_MAX_SOCKETS];
} ks_power_reading;

ks_power_reading ks_power_reading_of(const char *json);
void ks_put_json_on_one_line(ks_buffer *out, const char *json);
