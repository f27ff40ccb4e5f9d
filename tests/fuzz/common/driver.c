// libFuzzer's entry point, and the inputs of the targets.
#include "../fuzz.h"

#include "base/file.h"
#include "base/intern.h"
#include "profile/load.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void run_target(void *input) { fuzz_one(input); }

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  // Exactly as large as it must be, so that the sanitizer sees a read past the end.
  ks_buffer input = {calloc(size + 1, 1), size, size + 1};
  REQUIRE(input.bytes);
  memcpy(input.bytes, bytes, size);
  REQUIRE(ks_guarded(run_target, &input));
  free(input.bytes);
  return 0;
}

const char *fuzz_file_with(const ks_buffer *content) {
  static int descriptor = -1;
  if (descriptor < 0) descriptor = memfd_create("input", MFD_CLOEXEC);
  REQUIRE(ftruncate(descriptor, 0) == 0 && lseek(descriptor, 0, SEEK_SET) == 0 &&
          ks_write_all(descriptor, content->bytes, content->size));
  return ks_format("/proc/self/fd/%d", descriptor);
}

const ks_profile *fuzz_sample_profile(void) {
  static ks_profile sample;
  ks_error error;
  if (!sample.ranks.count) REQUIRE(ks_profile_load(&sample, SAMPLE_PROFILE, &error));
  return &sample;
}
