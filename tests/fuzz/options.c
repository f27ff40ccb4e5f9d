// Words as the command and Kokkos's tools-args give them, one to a line.
#include "fuzz.h"

#include "base/buffer.h"
#include "base/text.h"
#include "catalog/options.h"

void fuzz_one(const ks_buffer *input) {
  ks_strings words = ks_split(input->bytes, "\n");
  ks_options options = ks_options_defaults();
  ks_error error;
  for (size_t at = 0; at < words.count;)
    ks_options_take(&options, words.at, words.count, &at, ~0u, &error);
  ks_options_read_words(&options, &words, true);
  REQUIRE(options.threshold >= 0 && options.threshold <= 100);
  free(words.at);
}
