#include "base/intern.h"

#include "base/alloc.h"
#include "base/buffer.h"
#include "base/hash_table.h"

#include <pthread.h>

static ks_hash_table texts;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static char *find_or_add(const char *text, size_t length) {
  uint64_t hash = ks_hash_bytes(text, length, 0);
  char *copy;
  for (ks_probe probe = ks_hash_probe(&texts, hash); (copy = ks_hash_next(&probe));)
    if (strncmp(copy, text, length) == 0 && !copy[length]) return copy;
  copy = strndup(text, length);
  if (copy && ks_hash_add(&texts, hash, copy)) return copy;
  free(copy);
  return NULL;
}

const char *ks_intern_bytes(const char *text, size_t length) {
  pthread_mutex_lock(&lock);
  const char *copy = find_or_add(text, strnlen(text, length));
  pthread_mutex_unlock(&lock);
  if (!copy) ks_out_of_memory();
  return copy;
}

const char *ks_intern(const char *text) { return ks_intern_bytes(text, strlen(text)); }

const char *ks_format(const char *format, ...) {
  ks_buffer buffer = {0};
  va_list arguments;
  va_start(arguments, format);
  ks_vprintf(&buffer, format, arguments);
  va_end(arguments);
  return ks_buffer_intern(&buffer);
}
