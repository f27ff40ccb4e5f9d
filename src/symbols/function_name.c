#include "symbols/function_name.h"

#include "base/buffer.h"
#include "base/intern.h"
#include "base/text.h"
#include "symbols/demangle.h"

#include <ctype.h>
#include <string.h>

// Just after the bracket that closes the one at `text`.
static const char *after_group(const char *text) {
  const char *pair = *text == '<' ? "<>" : *text == '(' ? "()" : *text == '[' ? "[]" : "{}";
  int depth = 0, parentheses = 0;
  for (; *text; text++) {
    if (*pair == '<') parentheses += (*text == '(') - (*text == ')'); // they may hold a comparison
    if (parentheses == 0) depth += (*text == pair[0]) - (*text == pair[1]);
    if (depth == 0) return text + 1;
  }
  return text;
}

static size_t operator_length(const char *text) {
  size_t length = strlen("operator");
  if (!ks_starts_with(text, "operator") || isalnum((unsigned char)text[length]) ||
      text[length] == '_')
    return 0;
  const char *sign = text + length;
  if (*sign == ' ') return length + strcspn(sign, "(<");
  if (*sign == '<') return length + KS_MIN(strspn(sign, "<"), 2); // template arguments may follow
  return length + (*sign == '(' ? 2 : strspn(sign, ">=!+-*/%&|^~[],"));
}

static const char *bare(const char *text) {
  ks_buffer name = {0};
  for (bool is_after_parameters = false; *text;) {
    size_t length = operator_length(text);
    if (ks_starts_with(text, "(anonymous namespace)::")) {
      text += strlen("(anonymous namespace)::");
    } else if (strchr("<([{", *text)) {
      if (*text == '{' || ks_starts_with(text, "<lambda")) ks_put(&name, "lambda");
      is_after_parameters |= *text == '(' && name.size;
      text = after_group(text);
    } else if (*text == ' ') {
      // What came before was the return type, unless a qualifier follows.
      if (!is_after_parameters && text[1] != '<') ks_buffer_cut(&name, 0);
      text += is_after_parameters ? strcspn(text, ":") : 1;
    } else {
      ks_put_bytes(&name, text, KS_MAX(length, 1));
      text += KS_MAX(length, 1);
    }
  }
  return ks_buffer_intern(&name);
}

// The C library has a variant of each of these for every kind of CPU, as __memset_avx2_erms.
static const char *without_cpu(const char *name) {
  static const char *const marks[] = {"_avx", "_evex", "_sse",  "_ssse", "_erms",
                                      "_fma", "_sve",  "_simd", "_asimd"};
  if (!ks_starts_with_any(name,
                          "__mem __str __ieee754_ __exp __log __pow __sin __cos __tan __atan "))
    return name;
  const char *start = name + strlen(ks_starts_with(name, "__ieee754_") ? "__ieee754_" : "__");
  const char *end = strchr(start, '_');
  for (size_t i = 0; end && i < KS_COUNT(marks); i++)
    if (ks_starts_with(end, marks[i])) return ks_intern_bytes(start, (size_t)(end - start));
  return name;
}

const char *ks_function_name(const char *symbol) {
  const char *name = ks_intern_bytes(symbol, strcspn(symbol + 1, ".@") + 1);
  const char *fortran = ks_starts_with(name, "__") ? strstr(name, "_MOD_") : NULL;
  if (fortran)
    return ks_format("%.*s::%s", (int)(fortran - name - 2), name + 2, fortran + strlen("_MOD_"));
  name = bare(ks_starts_with(name, "_Z") ? ks_demangled(name) : without_cpu(name));
  for (const char *call; (call = strstr(name, "lambda::operator()"));)
    name = ks_format("%.*slambda%s", (int)(call - name), name, call + strlen("lambda::operator()"));
  return *name ? name : ks_intern(symbol);
}
