#include "profile/ranks.h"

#include "base/buffer.h"

#include <ctype.h>

void ks_ranks_add(ks_ranks *ranks, ks_rank_span span) {
  ranks->count += span.last - span.first + 1;
  KS_APPEND(ranks->spans, span);
  ks_rank_span *spans = ranks->spans.at;
  size_t at = ranks->spans.count - 1;
  for (; at > 0 && spans[at - 1].first > span.first; at--) spans[at] = spans[at - 1];
  spans[at] = span;

  size_t kept = at > 0 ? at - 1 : 0;
  for (size_t i = kept + 1; i < ranks->spans.count; i++) {
    if (spans[kept].last + 1 == spans[i].first)
      spans[kept].last = spans[i].last;
    else
      spans[++kept] = spans[i];
  }
  ranks->spans.count = kept + 1;
}

bool ks_ranks_has(const ks_ranks *ranks, int rank) {
  KS_EACH (span, ranks->spans)
    if (span->first <= rank && rank <= span->last) return true;
  return false;
}

void ks_ranks_include(ks_ranks *ranks, int rank) {
  if (!ks_ranks_has(ranks, rank)) ks_ranks_add(ranks, (ks_rank_span){rank, rank});
}

int ks_ranks_overlap(const ks_ranks *a, const ks_ranks *b) {
  for (size_t i = 0, j = 0; i < a->spans.count && j < b->spans.count;) {
    ks_rank_span left = a->spans.at[i], right = b->spans.at[j];
    if (left.last < right.first)
      i++;
    else if (right.last < left.first)
      j++;
    else
      return KS_MAX(left.first, right.first);
  }
  return -1;
}

static bool parse_rank(const char **text, int *rank) {
  if (!isdigit((unsigned char)**text)) return false;
  char *end;
  long number = strtol(*text, &end, 10);
  *text = end;
  *rank = (int)number;
  return number < KS_MAX_RANK;
}

bool ks_ranks_parse(ks_ranks *ranks, const char *text) {
  for (;; text++) {
    ks_rank_span span;
    if (!parse_rank(&text, &span.first)) return false;
    span.last = span.first;
    if (*text == '-') {
      text++;
      if (!parse_rank(&text, &span.last)) return false;
    }
    if (span.last < span.first || span.first <= ks_ranks_last(ranks)) return false;
    ks_ranks_add(ranks, span);
    if (*text != ',') return !*text;
  }
}

static void put_span(ks_buffer *text, int first, int last) {
  if (first > last) return;
  ks_printf(text, "%s%d", text->size ? "," : "", first);
  if (last > first) ks_printf(text, "-%d", last);
}

const char *ks_ranks_text(const ks_ranks *ranks) {
  ks_buffer text = {0};
  KS_EACH (span, ranks->spans) put_span(&text, span->first, span->last);
  return ks_buffer_intern(&text);
}

const char *ks_ranks_missing(const ks_ranks *ranks, int world_size) {
  ks_buffer text = {0};
  int next = 0;
  KS_EACH (span, ranks->spans) {
    put_span(&text, next, span->first - 1);
    next = span->last + 1;
  }
  put_span(&text, next, world_size - 1);
  return ks_buffer_intern(&text);
}
