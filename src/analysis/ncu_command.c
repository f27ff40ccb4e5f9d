#include "analysis/ncu_command.h"

#include "base/buffer.h"
#include "base/intern.h"
#include "base/text.h"
#include "profile/origin.h"

#include <math.h>

enum { SHORTEST_PART = 24, LONGEST_SEARCHED = 4096, WARM_UP_CALLS = 10 };

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

static void put_word(ks_buffer *out, const char *word) {
  ks_printf(out, " %s", ks_shell_word(word));
}

static bool is_in_another(const ks_profile *profile, const char *symbol, const char *part) {
  KS_EACH_ROW (row, profile, gpu_kernels)
    if (row->symbol != symbol && strstr(row->symbol, part)) return true;
  return false;
}

// Kokkos's symbols have hundreds of letters. Of the run's kernels, this pattern fits only one.
static const char *pattern_for(const ks_profile *profile, const char *symbol) {
  size_t length = strlen(symbol);
  const char *functor = strstr(symbol, "Parallel");
  size_t first = functor ? (size_t)(functor - symbol) : 0;
  char part[LONGEST_SEARCHED];
  for (size_t size = SHORTEST_PART; size < length && size < sizeof part; size *= 2)
    for (size_t at = first; at + size <= length; at += size / 4) {
      memcpy(part, symbol + at, size);
      part[size] = '\0';
      if (!part[strspn(part, LETTERS)] && !is_in_another(profile, symbol, part))
        return ks_format("regex:%s", part);
    }
  return symbol;
}

static bool shares_its_kernel(const ks_profile *profile, const ks_gpu_label *label) {
  KS_EACH_ROW (row, profile, gpu_kernels)
    if (row->symbol == label->shape.symbol && row->node != KS_NO_NODE &&
        ks_gpu_owner(profile, &profile->nodes.at[row->node])->name != label->node->name)
      return true;
  return false;
}

// Nsight Compute gives some signs a meaning in a range's name, and ends a pushed range with "/".
static const char *range_for(const char *label) {
  ks_buffer range = {0};
  for (; *label; label++) ks_printf(&range, strchr("@,[]/*+\\", *label) ? "\\%c" : "%c", *label);
  ks_put(&range, "/");
  return ks_buffer_intern(&range);
}

const char *ks_ncu_command(const ks_profile *profile, const ks_gpu_label *label) {
  if (!(profile->run.backends >> KS_CUDA & 1) || !*label->shape.symbol) return NULL;
  bool needs_range = ks_is_kernel(label->node->kind) && shares_its_kernel(profile, label);
  ks_buffer out = {0};
  ks_put(&out, needs_range ? "kscope run --tools nvtx ncu --nvtx --nvtx-include" : "ncu");
  if (needs_range) put_word(&out, range_for(label->node->name));
  ks_put(&out, " --kernel-name-base mangled -k");
  put_word(&out, pattern_for(profile, label->shape.symbol));
  ks_printf(&out, " -s %.0f -c 1 --set full",
            floor(fmin(label->shape.calls / profile->ranks.count / 2, WARM_UP_CALLS)));
  ks_settings words = ks_origin_section(profile, "command");
  KS_EACH (word, words) put_word(&out, word->value);
  if (!words.count) put_word(&out, profile->program);
  free(words.at);
  return ks_buffer_intern(&out);
}
