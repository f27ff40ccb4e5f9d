#include "analysis/code.h"

#include "base/buffer.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/text.h"

static const ks_locations_row *location_of(const ks_profile *profile, int64_t stack) {
  static const ks_locations_row nowhere = {.function = "?", .file = "", .is_library = true};
  int64_t location = KS_ROW(profile, stacks, stack)->location;
  return location == KS_NO_ROW ? &nowhere : KS_ROW(profile, locations, location);
}

const char *ks_shown_function(const char *function) {
  const char *start = function;
  int scopes = 0;
  for (const char *at = function + strlen(function); at-- > function && start == function;)
    if (ks_starts_with(at, "::") && !ks_starts_with(at, "::lambda") && ++scopes == 2)
      start = at + 2;
  return ks_printable(start);
}

ks_source_line ks_line_of_stack(const ks_profile *profile, int64_t stack) {
  if (stack == KS_NO_ROW) return (ks_source_line){0};
  int64_t caller = KS_ROW(profile, stacks, stack)->caller;
  const ks_locations_row *at =
      location_of(profile, ks_callee_of_stack(profile, stack) ? caller : stack);
  return (ks_source_line){ks_shown_function(at->function), ks_printable(at->file), (int)at->line};
}

const char *ks_callee_of_stack(const ks_profile *profile, int64_t stack) {
  bool is_called = stack != KS_NO_ROW && location_of(profile, stack)->is_library &&
                   KS_ROW(profile, stacks, stack)->caller != KS_NO_ROW;
  return is_called ? ks_printable(location_of(profile, stack)->function) : NULL;
}

const char *ks_stack_text(const ks_profile *profile, int64_t stack, size_t most) {
  ks_strings names = {0};
  for (; stack != KS_NO_ROW && names.count < most; stack = KS_ROW(profile, stacks, stack)->caller)
    KS_APPEND(names, ks_shown_function(location_of(profile, stack)->function));
  ks_buffer text = {0};
  if (stack != KS_NO_ROW) ks_put(&text, "... > ");
  for (size_t i = names.count; i-- > 0;) ks_printf(&text, "%s%s", names.at[i], i ? " > " : "");
  free(names.at);
  return ks_buffer_intern(&text);
}

const char *ks_line_text(ks_source_line line) {
  if (!*line.file) return line.function;
  return line.line ? ks_format("%s:%d", ks_path_name(line.file), line.line)
                   : ks_path_name(line.file);
}

const char *ks_function_and_line(ks_source_line line) {
  return *line.file ? ks_format("%s at %s", line.function, ks_line_text(line)) : line.function;
}
