// A profile in JSON.
#include "fuzz.h"

#include "base/buffer.h"
#include "profile/load.h"

#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

// Nearly every change of bytes breaks the syntax, so most mutations replace whole values instead.
static size_t replace_value(char *text, size_t size, size_t room, unsigned *seed) {
  static const char *const values[] = {"0",
                                       "1",
                                       "2",
                                       "3",
                                       "7",
                                       "-1",
                                       "0.5",
                                       "1e-320",
                                       "1e-9",
                                       "1e9",
                                       "1e19",
                                       "1e30",
                                       "-1e30",
                                       "16777215",
                                       "2147483647",
                                       "null",
                                       "true",
                                       "false",
                                       "\"\"",
                                       "\"for\"",
                                       "\"region\"",
                                       "\"copy\"",
                                       "\"fence\"",
                                       "\"mark\"",
                                       "\"section\"",
                                       "\"gpu-kernel\"",
                                       "\"gpu-copy\"",
                                       "\"api\"",
                                       "\"time\"",
                                       "\"1-3,9\""};
  size_t start = (size_t)rand_r(seed) % size;
  while (start < size && text[start++] != ':') continue;
  size_t end = start;
  while (end < size && !strchr(",}[{", text[end])) end++;
  const char *value = values[(size_t)rand_r(seed) % KS_COUNT(values)];
  size_t length = strlen(value);
  if (end == size || strchr("[{", text[end]) || size - (end - start) + length > room) return size;
  memmove(text + start + length, text + end, size - end);
  memcpy(text + start, value, length); // NOLINT(bugprone-not-null-terminated-result)
  return size - (end - start) + length;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
  if (size == 0 || rand_r(&seed) % 3 == 0) return LLVMFuzzerMutate(bytes, size, room);
  for (int left = 1 + rand_r(&seed) % 8; left > 0; left--)
    size = replace_value((char *)bytes, size, room, &seed);
  return size;
}

void fuzz_one(const ks_buffer *input) {
  ks_profile profile;
  ks_error error;
  if (!ks_profile_load(&profile, fuzz_file_with(input), &error)) return;
  fuzz_use_profile(&profile);
  ks_profile_free(&profile);
}
