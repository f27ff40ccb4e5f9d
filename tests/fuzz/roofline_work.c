// The flops and bytes that a user declares for the roofline.
#include "fuzz.h"

#include "base/buffer.h"
#include "roofline/work.h"

#include <math.h>

void fuzz_one(const ks_buffer *input) {
  ks_work work;
  ks_error error;
  ks_work_read(&work, fuzz_file_with(input), &error);
  KS_EACH (one, work.declared) REQUIRE(*one->label && isfinite(one->flops) && isfinite(one->bytes));
  ks_work_free(&work);
}
