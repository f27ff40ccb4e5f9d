// A growing run of bytes, always followed by a terminator. For code that runs under ks_guarded.
#pragma once

#include "base/compiler.h"

#include <stdarg.h>

typedef struct {
  char *bytes; // NULL until something is added
  size_t size, room;
} ks_buffer;

void ks_put_bytes(ks_buffer *buffer, const void *bytes, size_t size);
void ks_put(ks_buffer *buffer, const char *text);
void ks_put_repeated(ks_buffer *buffer, char byte, size_t count);
KS_PRINTF(2) void ks_printf(ks_buffer *buffer, const char *format, ...);
__attribute__((format(printf, 2, 0))) void ks_vprintf(ks_buffer *buffer, const char *format,
                                                      va_list arguments);

// With a point before the last `fraction_digits`. Several times as fast as printf.
void ks_put_decimal(ks_buffer *buffer, uint64_t number, int fraction_digits);
void ks_buffer_cut(ks_buffer *buffer, size_t size);
static inline const char *ks_buffer_text(const ks_buffer *buffer) {
  return buffer->bytes ? buffer->bytes : "";
}
// Frees the buffer and returns its text, interned.
const char *ks_buffer_intern(ks_buffer *buffer) __attribute__((returns_nonnull));
void ks_buffer_free(ks_buffer *buffer);
