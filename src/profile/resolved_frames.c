#include "profile/resolved_frames.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "symbols/dw_plugin.h"
#include "symbols/function_name.h"
#include "symbols/modules.h"

typedef struct {
  const ks_dw_plugin *dw;
  ks_symbol_file *file; // NULL if it cannot be read
  const char *name;
  ks_owner owner;
  ks_map names; // of functions and sources, by the address of the file's own text
  bool has_names, has_lines, has_users_code;
} module;

static bool is_same_build(const module *m, const ks_locations_row *raw) {
  const unsigned char *id = NULL;
  size_t size = m->dw->build_id(m->file, &id);
  char identity[KS_IDENTITY_SIZE];
  ks_module_identity(identity, raw->module, id, size);
  return strcmp(identity, raw->build_id) == 0;
}

static const char *name_for(module *m, const char *text, const char *(*tidy)(const char *)) {
  size_t *known = ks_map_at(&m->names, (ks_key){text, NULL, (uintptr_t)tidy});
  if (!*known) *known = (uintptr_t)tidy(text);
  return (const char *)*known;
}

// Code in a library that names nothing is told by the library's name.
static ks_resolved_frame frame_for(module *m, const ks_code_frame *code, bool is_inlined) {
  ks_resolved_frame frame = {{.module = m->name}, m->owner, is_inlined};
  if (!code->name || !*code->name) {
    frame.location.function = m->owner == KS_USER_CODE
                                  ? ks_format("%s+%#llx", m->name, (unsigned long long)code->entry)
                                  : m->name;
    m->has_users_code |= m->owner == KS_USER_CODE;
    return frame;
  }
  frame.location.function = name_for(m, code->name, ks_function_name);
  if (frame.owner == KS_USER_CODE)
    frame.owner = ks_owner_of_function(frame.location.function, code->file);
  if (frame.owner != KS_USER_CODE) return frame;
  // A header has as many spellings as ways to include it.
  frame.location.file = code->file ? name_for(m, code->file, ks_path_tidied) : NULL;
  frame.location.line = code->line;
  m->has_users_code = m->has_names = true;
  m->has_lines |= code->file != NULL;
  return frame;
}

static ks_resolved_frames frames_at(module *m, uint64_t offset) {
  ks_code_frame code[KS_DEEPEST_INLINING] = {{.entry = offset}};
  size_t count = m->file ? m->dw->frames_at(m->file, offset, m->owner == KS_USER_CODE, code) : 1;
  ks_resolved_frames frames = {0};
  for (size_t i = count; i-- > 0;) KS_APPEND(frames, frame_for(m, &code[i], i + 1 < count));
  return frames;
}

static bool has_atomic(ks_resolved_frames frames) {
  KS_EACH (frame, frames)
    if (ks_is_atomic_function(frame->location.function)) return true;
  return false;
}

// A sample lands after the instruction that held the thread up, and an inlined atomic may be no
// more than that instruction.
static ks_resolved_frames frames_of_sample(module *m, uint64_t offset) {
  ks_resolved_frames before = frames_at(m, offset - 1);
  if (has_atomic(before)) return before;
  free(before.at);
  return frames_at(m, offset);
}

// For each location, whether enough samples end there to be worth a second look.
static bool *hot_locations(const ks_profile *profile) {
  const double least_share = 0.002;
  size_t count = KS_ROW_COUNT(profile, locations);
  double all = 0, *seconds = ks_zeroed(count, sizeof *seconds);
  KS_EACH_ROW (sample, profile, samples) {
    if (sample->stack == KS_NO_ROW) continue;
    int64_t location = KS_ROW(profile, stacks, sample->stack)->location;
    if (location != KS_NO_ROW) seconds[location] += sample->seconds;
    all += sample->seconds;
  }
  bool *is_hot = ks_zeroed(count, sizeof *is_hot);
  for (size_t i = 0; i < count; i++) is_hot[i] = seconds[i] > least_share * all;
  free(seconds);
  return is_hot;
}

// Resolves every location that is in the same module as `first`.
static void resolve_module(ks_profile *profile, const ks_dw_plugin *dw, size_t first,
                           const bool *is_hot, ks_resolved_frames *all, bool *is_done) {
  const ks_locations_row *raw = KS_ROW(profile, locations, first);
  module m = {.dw = dw,
              .file = dw ? dw->open(raw->module) : NULL,
              .name = ks_intern(ks_path_name(raw->module))};
  bool is_plugin = ks_ends_with(ks_path_folder(raw->module), "/kscope") &&
                   ks_ends_with(m.name, ".so") && !ks_starts_with(m.name, "lib");
  m.owner = is_plugin ? KS_KSCOPE_CODE : ks_owner_of_module(m.name);
  bool is_rebuilt = dw && (!m.file || !is_same_build(&m, raw));
  if (is_rebuilt && m.file) dw->close(m.file);
  if (is_rebuilt) m.file = NULL;
  for (size_t i = first; i < KS_ROW_COUNT(profile, locations); i++) {
    const ks_locations_row *other = KS_ROW(profile, locations, i);
    if (is_done[i] || other->module != raw->module || other->build_id != raw->build_id) continue;
    all[i] = (is_hot[i] && m.owner == KS_USER_CODE ? frames_of_sample
                                                   : frames_at)(&m, (uint64_t)other->offset);
    is_done[i] = true;
  }
  if (m.file) dw->close(m.file);
  ks_map_free(&m.names);
  // Nobody is asked to rebuild the system's packages.
  bool is_packaged = ks_starts_with_any(raw->module, "/usr/lib/ /usr/lib64/ /lib/ /lib64/ ");
  if (m.has_users_code && !m.has_lines && (is_rebuilt || !is_packaged))
    ks_profile_warn(profile,
                    is_rebuilt    ? KS_WARN_REBUILT
                    : m.has_names ? KS_WARN_NO_LINES
                                  : KS_WARN_NO_SYMBOLS,
                    dw ? m.name : "kscope lacks elfutils, or the program has another libelf", 1);
}

ks_resolved_frames *ks_resolve_locations(ks_profile *profile) {
  size_t count = KS_ROW_COUNT(profile, locations);
  ks_resolved_frames *all = ks_zeroed(count, sizeof *all);
  bool *is_done = ks_zeroed(count, sizeof *is_done);
  for (size_t i = 0; i < count; i++) {
    const ks_locations_row *row = KS_ROW(profile, locations, i);
    if ((is_done[i] = *row->function))
      KS_APPEND(all[i],
                (ks_resolved_frame){*row, row->is_library ? KS_LIBRARY_CODE : KS_USER_CODE, false});
  }
  const ks_dw_plugin *dw = ks_dw_plugin_open();
  bool *is_hot = hot_locations(profile);
  for (size_t i = 0; i < count; i++)
    if (!is_done[i]) resolve_module(profile, dw, i, is_hot, all, is_done);
  free(is_hot);
  free(is_done);
  return all;
}
