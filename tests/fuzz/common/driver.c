// libFuzzer's entry point, and the inputs of the targets.
#include "../fuzz.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "profile/load.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[] = "/dev/shm/fuzz-kscope-XXXXXX";
static int first_folder = -1;

const char *fuzz_enter_folder(void) {
  first_folder = open(".", O_PATH | O_CLOEXEC);
  static bool has_name; // the same each time, since interned paths are never freed
  REQUIRE(has_name ? mkdir(folder, S_IRWXU) == 0 : mkdtemp(folder) != NULL);
  has_name = true;
  REQUIRE(first_folder >= 0 && chdir(folder) == 0);
  return folder;
}

static void run_target(void *input) {
  fuzz_one(input);
  if (first_folder < 0) return;
  REQUIRE(fchdir(first_folder) == 0 && close(first_folder) == 0);
  first_folder = -1;
  ks_folder_remove(folder);
}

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
