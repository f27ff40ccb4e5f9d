#include "analysis/shorten.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_ARGUMENTS = 24, DEEPEST = 8 };

typedef struct {
  const char *at, *end;
} span;

static bool is_empty(span text) { return text.at >= text.end; }
static size_t length_of(span text) { return is_empty(text) ? 0 : (size_t)(text.end - text.at); }
static void put(ks_buffer *out, span text) { ks_put_bytes(out, text.at, length_of(text)); }

static bool begins(span text, const char *prefix) {
  return length_of(text) >= strlen(prefix) && ks_starts_with(text.at, prefix);
}

static span trimmed(span text) {
  while (!is_empty(text) && *text.at == ' ') text.at++;
  while (!is_empty(text) && text.end[-1] == ' ') text.end--;
  return text;
}

// The first `wanted` outside all brackets, or the end.
static const char *find_outer(span text, const char *wanted) {
  int depth = 0;
  for (; !is_empty(text); text.at++) {
    if (depth == 0 && *text.at == *wanted && begins(text, wanted)) return text.at;
    if (strchr("<({[", *text.at)) depth++;
    if (strchr(">)}]", *text.at) && depth > 0) depth--;
  }
  return text.end;
}

// Removes and returns what precedes the first outer separator.
static span take(span *text, const char *separator) {
  span piece = {text->at, find_outer(*text, separator)};
  text->at = piece.end < text->end ? piece.end + strlen(separator) : text->end;
  return trimmed(piece);
}

// "void f<T>(int) const" is named "f".
static span bare_name(span component) {
  span declarator = take(&component, "("), word = declarator;
  while (!is_empty(declarator)) word = take(&declarator, " ");
  return take(&word, "<");
}

static span arguments_of(span component) {
  span declarator = take(&component, "(");
  const char *opening = find_outer(declarator, "<"), *closing = declarator.end;
  while (closing > opening && closing[-1] != '>') closing--;
  return closing > opening ? (span){opening + 1, closing - 1} : (span){opening, opening};
}

static bool is_lambda(span component) {
  return begins(component, "{lambda") || begins(component, "<lambda") ||
         begins(component, "(lambda") || begins(component, "'lambda") ||
         begins(component, "lambda [") || begins(component, "$_");
}

// The innermost component of a qualified name, and the two named scopes around it.
typedef struct {
  span outer, inner, last;
} qualified;

static qualified components_of(span text) {
  span none = {text.at, text.at};
  qualified name = {none, none, none};
  while (!is_empty(text)) {
    if (!is_lambda(name.last) && !is_empty(bare_name(name.last)) &&
        !begins(name.last, "operator()") && !begins(name.last, "{anonymous}")) {
      name.outer = name.inner;
      name.inner = name.last;
    }
    name.last = take(&text, "::");
  }
  return name;
}

static void put_scope(ks_buffer *out, span component) {
  if (is_empty(bare_name(component))) return;
  put(out, bare_name(component));
  ks_put(out, "::");
}

static void put_lambda(ks_buffer *out, qualified name) {
  put_scope(out, name.outer);
  put_scope(out, name.inner);
  ks_put(out, "lambda");
  const char *mark =
      memrchr(name.last.at, begins(name.last, "(lambda at ") ? '/' : '#', length_of(name.last));
  if (begins(name.last, "(lambda at ")) {
    ks_put(out, "@");
    put(out, (span){mark ? mark + 1 : name.last.at + strlen("(lambda at "), name.last.end - 1});
  } else if (mark && !begins((span){mark, name.last.end}, "#1}")) {
    put(out, (span){mark, name.last.end - 1});
  }
}

// nvcc names a lambda by a tag: <function type, &function, number>.
static bool put_nvcc_lambda(ks_buffer *out, span arguments) {
  span tag = {0};
  while (!is_empty(arguments) && !begins(tag, "__nv_dl_")) tag = take(&arguments, ",");
  if (!begins(tag, "__nv_dl_")) return false;
  span parts = arguments_of(tag);
  take(&parts, ",");
  span function = take(&parts, ","), number = {0};
  while (!is_empty(parts)) number = take(&parts, ",");
  if (begins(function, "&")) function.at++;
  if (begins(function, "(") && !begins(function, "(anonymous"))
    function = (span){function.at + 1, function.end - 1};
  qualified name = components_of(function);
  put_scope(out, name.inner);
  put_scope(out, name.last);
  long ordinal = is_empty(number) ? 1 : strtol(number.at, NULL, 10);
  ks_printf(out, ordinal > 1 ? "lambda#%ld" : "lambda", ordinal);
  return true;
}

// Each of these has the user's functor, or another wrapper, as its first argument.
static bool is_wrapper(span name) {
  static const char *const wrappers[] = {"CombinedFunctorReducer<",
                                         "CombinedReductionFunctorWrapper<",
                                         "ParallelFor<",
                                         "ParallelReduce<",
                                         "ParallelScan<",
                                         "ParallelScanWithTotal<",
                                         "cuda_parallel_launch_",
                                         "hip_parallel_launch_"};
  name.end++; // with the bracket, so that a longer name does not match
  for (size_t i = 0; i < KS_COUNT(wrappers); i++)
    if (begins(name, wrappers[i])) return true;
  return false;
}

static void put_type(ks_buffer *out, span type, bool keep_arguments, int depth);

static void put_arguments(ks_buffer *out, span arguments, bool keep, int depth) {
  size_t start = out->size;
  while (!is_empty(arguments) && depth < DEEPEST) {
    ks_put(out, out->size == start ? "<" : ",");
    put_type(out, take(&arguments, ","), keep, depth + 1);
  }
  if (depth >= DEEPEST || (!keep && out->size - start > LONGEST_ARGUMENTS)) {
    ks_buffer_cut(out, start);
    ks_put(out, "<...");
  }
  ks_put(out, ">");
}

static void put_type(ks_buffer *out, span type, bool keep_arguments, int depth) {
  qualified name = components_of(type);
  if (is_lambda(name.last)) {
    put_lambda(out, name);
    return;
  }
  span bare = bare_name(name.last), arguments = arguments_of(name.last);
  if (is_empty(arguments)) {
    bool is_function = depth == 0 && !is_empty(bare);
    put(out, is_function ? bare : name.last);
  } else if (is_wrapper(bare) && depth < DEEPEST) {
    put_type(out, take(&arguments, ","), keep_arguments, depth + 1);
  } else if (!begins(bare, "__nv_") || !put_nvcc_lambda(out, arguments)) {
    put(out, bare);
    put_arguments(out, arguments, keep_arguments, depth);
  }
}

const char *ks_shortened(const char *type, bool keep_arguments) {
  ks_buffer out = {0};
  for (span rest = {type, type + strlen(type)}; !is_empty(rest);) {
    if (rest.at > type) ks_put(&out, "/");
    put_type(&out, take(&rest, "/"), keep_arguments, 0);
  }
  return ks_buffer_intern(&out);
}

// One qualified name and no prose: nothing outside brackets but identifiers and "::".
static bool is_qualified_name(span text) {
  if (is_empty(text)) return false;
  while (!is_empty(text)) {
    span component = take(&text, "::"), name = bare_name(component);
    if (is_lambda(component) || begins(component, "{anonymous}") || begins(component, "(anonymous"))
      continue;
    if (is_empty(name) || name.at != component.at) return false;
    if (name.end < component.end && *name.end == ' ') return false;
    for (; !is_empty(name); name.at++)
      if (!isalnum((unsigned char)*name.at) && *name.at != '_') return false;
  }
  return true;
}

// People name kernels "Solver::apply" and "dot<1D>" too, so it takes a mark that only compilers
// leave.
bool ks_looks_like_type(const char *label) {
  span tag = {label, label + strlen(label)}, functor = take(&tag, "/");
  bool has_tag = !is_empty(tag);
  if (!is_qualified_name(functor) || (has_tag && !is_qualified_name(tag))) return false;
  qualified name = components_of(functor);
  span arguments = arguments_of(name.last);
  bool is_wrapped =
      !is_empty(arguments) && (is_wrapper(bare_name(name.last)) || begins(name.last, "__nv_"));
  return is_wrapped || is_lambda(name.last) || strstr(label, "{anonymous}") ||
         strstr(label, "(anonymous namespace)") ||
         (has_tag && !is_empty(name.inner) && strstr(tag.at, "::")) ||
         memmem(arguments.at, length_of(arguments), "::", 2);
}
