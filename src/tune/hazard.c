// After tuning an MDRange's tiles, Kokkos multiplies the new number of tiles by the old one.
// Whatever loops over that number visits each index many times: every host kernel, and every
// reduction. A parallel_for on a GPU only compares it with zero.
#include "tune/hazard.h"

#include "base/text.h"

#include <stdlib.h>

static bool ignores_tile_count(const ks_timer *kernel) {
  ks_backend backend = ks_timer_backend(kernel);
  return kernel->kind == KS_FOR && (backend == KS_CUDA || backend == KS_HIP || backend == KS_SYCL);
}

static bool may_repeat(const char *name) {
  return ks_starts_with(name, "Kokkos::ViewCopy-") || ks_starts_with(name, "Kokkos::ViewFill-");
}

void ks_stop_unless_safe(const ks_thread *thread, const ks_request *request, bool is_kokkos_fixed) {
  const ks_variable *output = request->output_count ? ks_variable_of(request->outputs) : NULL;
  if (KS_LIKELY(!output || !output->is_tile) || is_kokkos_fixed ||
      (thread && ignores_tile_count(thread->top)))
    return;
  if (may_repeat(output->name)) {
    static atomic_flag has_warned = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_warned))
      ks_say("with --kokkos-tune-internals, Kokkos repeats its copies of Views of two or more "
             "dimensions many times: they are right, but slow");
    return;
  }
  int length = (int)KS_MIN(strlen(output->name) - strlen("_tile_size_0"), 500);
  ks_say("stopping before the MDRange kernel '%.*s', whose result would be wrong: when Kokkos "
         "tunes its tiles, it runs each index many times. Give the policy explicit tile sizes, or "
         "leave out --kokkos-tune-internals; if your Kokkos resets m_num_tiles in "
         "impl_change_tile_size, set KSCOPE_TUNE_TILES=on.",
         length, output->name);
  exit(EXIT_FAILURE);
}
