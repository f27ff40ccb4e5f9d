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

static ks_source_line line_at(const ks_profile *profile, int64_t stack) {
  const ks_locations_row *at = location_of(profile, stack);
  return (ks_source_line){ks_shown_function(at->function), ks_printable(at->file), (int)at->line};
}

ks_source_line ks_innermost_line(const ks_profile *profile, int64_t stack) {
  if (stack == KS_NO_ROW) return (ks_source_line){0};
  return line_at(
      profile, ks_callee_of_stack(profile, stack) ? KS_ROW(profile, stacks, stack)->caller : stack);
}

// Code without lines and the headers of installed packages are not the user's to change.
static bool is_users_own(const ks_locations_row *at) {
  return *at->file && !ks_starts_with_any(at->file, "/usr/include/ /usr/local/include/ ");
}

// The frame that the innermost of the user's own has called; KS_NO_ROW if either is missing.
static int64_t called_frame(const ks_profile *profile, int64_t stack) {
  int64_t called = KS_NO_ROW;
  for (; stack != KS_NO_ROW; stack = KS_ROW(profile, stacks, stack)->caller) {
    if (is_users_own(location_of(profile, stack))) return called;
    called = stack;
  }
  return KS_NO_ROW;
}

ks_source_line ks_line_of_stack(const ks_profile *profile, int64_t stack) {
  int64_t called = called_frame(profile, stack);
  return called == KS_NO_ROW ? ks_innermost_line(profile, stack)
                             : line_at(profile, KS_ROW(profile, stacks, called)->caller);
}

const char *ks_called_at_line(const ks_profile *profile, int64_t stack) {
  int64_t called = called_frame(profile, stack);
  return called == KS_NO_ROW || location_of(profile, called)->is_library
             ? ks_callee_of_stack(profile, stack)
             : line_at(profile, called).function;
}

const char *ks_callee_of_stack(const ks_profile *profile, int64_t stack) {
  bool is_called = stack != KS_NO_ROW && location_of(profile, stack)->is_library &&
                   KS_ROW(profile, stacks, stack)->caller != KS_NO_ROW;
  return is_called ? ks_printable(location_of(profile, stack)->function) : NULL;
}

const char *ks_stack_text(const ks_profile *profile, int64_t stack, size_t most) {
  ks_strings names = {0};
  for (; stack != KS_NO_ROW && names.count < most; stack = KS_ROW(profile, stacks, stack)->caller) {
    const char *name = line_at(profile, stack).function;
    // Overloads that call each other are one step.
    if (!names.count || strcmp(name, names.at[names.count - 1]) != 0) KS_APPEND(names, name);
  }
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
