// Between the core and zlib.
#pragma once
#include "base/plugin.h"

typedef void ks_byte_taker(void *context, const void *bytes, size_t size);

typedef struct {
  ks_plugin head;
  void *(*open)(void); // a gzip stream, or NULL
  // The last call frees the stream.
  void (*compress)(void *stream, const void *bytes, size_t size, bool is_last, ks_byte_taker *take,
                   void *context);
} ks_zlib_plugin;
