// The tuner's cache. What was read and written again must be readable.
#include "fuzz.h"

#include "base/buffer.h"
#include "tune/cache_file.h"

void fuzz_one(const ks_buffer *input) {
  ks_cache cache, again;
  ks_error error;
  if (ks_cache_read(&cache, fuzz_file_with(input), &error) != KS_CACHE_READ) return;
  const char *path = fuzz_file_with(&(ks_buffer){0});
  REQUIRE(ks_cache_write(&cache, path, &error));
  REQUIRE(ks_cache_read(&again, path, &error) == KS_CACHE_READ);
  ks_cache_free(&again);
  ks_cache_free(&cache);
}
