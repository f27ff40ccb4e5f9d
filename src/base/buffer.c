#include "base/buffer.h"

#include "base/alloc.h"
#include "base/intern.h"

#include <stdio.h>
#include <string.h>

enum { USUAL_PRINT = 128 };

static char *reserve(ks_buffer *buffer, size_t size) {
  if (buffer->size + size >= buffer->room)
    buffer->bytes = ks_grown(buffer->bytes, &buffer->room, buffer->size + size + 1, 1);
  return buffer->bytes + buffer->size;
}

void ks_buffer_cut(ks_buffer *buffer, size_t size) {
  buffer->size = size;
  if (buffer->bytes) buffer->bytes[size] = '\0';
}

void ks_put_bytes(ks_buffer *buffer, const void *bytes, size_t size) {
  if (size == 0) return;
  memcpy(reserve(buffer, size), bytes, size);
  ks_buffer_cut(buffer, buffer->size + size);
}

void ks_put(ks_buffer *buffer, const char *text) { ks_put_bytes(buffer, text, strlen(text)); }

void ks_put_repeated(ks_buffer *buffer, char byte, size_t count) {
  memset(reserve(buffer, count), byte, count);
  ks_buffer_cut(buffer, buffer->size + count);
}

void ks_put_decimal(ks_buffer *buffer, uint64_t number, int fraction_digits) {
  char digits[24], *at = digits + sizeof digits;
  for (int count = 0; number || count <= fraction_digits; count++, number /= 10) {
    if (count && count == fraction_digits) *--at = '.';
    *--at = (char)('0' + number % 10);
  }
  ks_put_bytes(buffer, at, (size_t)(digits + sizeof digits - at));
}

void ks_vprintf(ks_buffer *buffer, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int size = vsnprintf(reserve(buffer, USUAL_PRINT), USUAL_PRINT + 1, format, arguments);
  if (size > USUAL_PRINT) vsnprintf(reserve(buffer, size), (size_t)size + 1, format, again);
  va_end(again);
  ks_buffer_cut(buffer, buffer->size + KS_MAX(size, 0));
}

void ks_printf(ks_buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  ks_vprintf(buffer, format, arguments);
  va_end(arguments);
}

const char *ks_buffer_intern(ks_buffer *buffer) {
  const char *text = ks_intern(ks_buffer_text(buffer));
  ks_buffer_free(buffer);
  return text;
}

void ks_buffer_free(ks_buffer *buffer) {
  free(buffer->bytes);
  *buffer = (ks_buffer){0};
}
