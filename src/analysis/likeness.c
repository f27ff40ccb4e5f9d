#include "analysis/likeness.h"

#include "analysis/shorten.h"
#include "base/buffer.h"
#include "base/intern.h"
#include "base/text.h"
#include "symbols/demangle.h"

#include <ctype.h>
#include <string.h>

enum { SAME, SPELLED_OUT, SHORTENED, ON_ANY_BACKEND, WITH_ANY_ARGUMENTS, IN_ANY_SCOPE };

static bool is_type(const ks_node *node) {
  return ks_is_any_kernel(node->kind) &&
         (ks_demangled(node->name) != node->name || ks_looks_like_type(node->name));
}

// Compilers differ in their blanks.
static const char *without_blanks(const char *text) {
  ks_buffer kept = {0};
  for (; *text; text++)
    if (*text != ' ') ks_put_bytes(&kept, text, 1);
  return ks_buffer_intern(&kept);
}

static bool names_a_place(const char *word) {
  static const char *const places[] = {
      "Serial",        "OpenMP",         "Threads",      "HPX",           "Cuda",
      "HIP",           "SYCL",           "OpenMPTarget", "OpenACC",       "Host",
      "CudaUVM",       "CudaHostPinned", "HIPManaged",   "HIPHostPinned", "SYCLDeviceUSM",
      "SYCLSharedUSM", "SYCLHostUSM",    "LayoutLeft",   "LayoutRight"};
  for (size_t i = 0; i < KS_COUNT(places); i++)
    if (ks_starts_with(word, places[i]) &&
        (!word[strlen(places[i])] || strcmp(word + strlen(places[i]), "Space") == 0))
      return true;
  return false;
}

static const char *without_backend(const char *text) {
  ks_buffer kept = {0};
  while (*text && strcmp(text, " via memset") != 0) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_') length++;
    if (!length || !names_a_place(ks_intern_bytes(text, length)))
      ks_put_bytes(&kept, text, KS_MAX(length, 1));
    text += KS_MAX(length, 1);
  }
  return ks_buffer_intern(&kept);
}

// And without a lambda's number.
static const char *without_arguments(const char *text) {
  ks_buffer kept = {0};
  for (int depth = 0; *text; text++) {
    depth += *text == '<';
    if (*text == '#' && ks_ends_with(ks_buffer_text(&kept), "lambda"))
      text += strspn(text + 1, "0123456789");
    else if (!depth)
      ks_put_bytes(&kept, text, 1);
    depth -= *text == '>' && depth > 0;
  }
  return ks_buffer_intern(&kept);
}

// A kernel may be a parallel_for on one thread and a parallel_reduce on several.
ks_key ks_likeness_key(const ks_node *node, int level) {
  if (level == SAME) return (ks_key){node->name, node->kind_name, 0};
  const char *text = ks_is_any_kernel(node->kind) ? ks_demangled(node->name) : node->name;
  bool shortens = is_type(node) ||
                  (level == IN_ANY_SCOPE && ks_is_any_kernel(node->kind) && !strchr(text, ' '));
  if (level >= SHORTENED && shortens) text = ks_shortened(text, true);
  if (level >= ON_ANY_BACKEND) text = without_backend(text);
  if (level >= WITH_ANY_ARGUMENTS && ks_is_any_kernel(node->kind)) text = without_arguments(text);
  // Nothing would be left of a kernel that is named after its back end.
  return (ks_key){*text ? without_blanks(text) : node->name,
                  ks_is_kernel(node->kind) ? NULL : node->kind_name, 0};
}

bool ks_likeness_suffices(const ks_node *node, int level) {
  return level < IN_ANY_SCOPE || is_type(node);
}
