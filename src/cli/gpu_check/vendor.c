#include "cli/gpu_check/vendor.h"

int ks_check_call(ks_library library, const char *function,
                  const uintptr_t words[KS_CHECK_MOST_WORDS]) {
#define FOUR uintptr_t, uintptr_t, uintptr_t, uintptr_t
#define FOUR_FROM(i) words[i], words[(i) + 1], words[(i) + 2], words[(i) + 3]
  int (*call)(FOUR, FOUR, FOUR, FOUR) = ks_library_symbol(library, function);
  return call ? call(FOUR_FROM(0), FOUR_FROM(4), FOUR_FROM(8), FOUR_FROM(12)) : -1;
}

bool ks_check_succeeded(int status, const char *function, ks_error *error) {
  return !status || KS_FAIL(error, "%s gives status %d", function, status);
}
