// The string comparison of the hot path. Calling strcmp there costs a sixth of the whole event.
#pragma once

#include "base/compiler.h"

#include <string.h>

#if defined __has_feature
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define KS_SANITIZED
#endif
#endif

enum { KS_TEXT_MARGIN = 16 };

#if defined __SSE2__ && !defined KS_SANITIZED && !defined __SANITIZE_ADDRESS__ &&                  \
    !defined __SANITIZE_THREAD__
#include <emmintrin.h>

// `kept` has KS_TEXT_MARGIN readable bytes on either side. `text` is read in aligned blocks, as the
// C library does it: a block that holds one of its bytes cannot reach into another page.
KS_INLINE bool ks_same_text(const char *kept, const char *text) {
  unsigned skipped = (uintptr_t)text % 16, wanted = 0xffffu << skipped;
  for (ptrdiff_t at = -(ptrdiff_t)skipped;; at += 16, wanted = 0xffff) {
    __m128i ours = _mm_loadu_si128((const __m128i *)(kept + at));
    unsigned same =
        _mm_movemask_epi8(_mm_cmpeq_epi8(ours, _mm_load_si128((const __m128i *)(text + at))));
    unsigned ends = _mm_movemask_epi8(_mm_cmpeq_epi8(ours, _mm_setzero_si128()));
    unsigned stops = ((same ^ 0xffff) | ends) & wanted & 0xffff;
    if (stops) return same >> __builtin_ctz(stops) & 1;
  }
}
#else
KS_INLINE bool ks_same_text(const char *kept, const char *text) { return strcmp(kept, text) == 0; }
#endif
