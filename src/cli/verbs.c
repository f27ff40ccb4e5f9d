#include "cli/verbs.h"

#include "base/file.h"
#include "base/spelling.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

const ks_verb *const ks_verbs[] = {
#define KS_VERB(name) &ks_verb_##name,
#include "cli/verbs.def"
    NULL};

const ks_verb *ks_verb_named(const char *name) {
  ks_strings names = {0};
  for (const ks_verb *const *verb = ks_verbs; *verb; verb++) KS_APPEND(names, (*verb)->name);
  int index = ks_name_index(name, &names);
  if (index < 0) ks_say("%s", ks_unknown_name("command", name, &names));
  free(names.at);
  return index < 0 ? NULL : ks_verbs[index];
}

int ks_refuse(const ks_error *error) {
  ks_say("%s", error->text);
  return KS_EXIT_BAD_INPUT;
}

int ks_finish_with(ks_buffer *text) {
  bool written = ks_write_all(STDOUT_FILENO, text->bytes, text->size) || errno == EPIPE;
  if (!written) ks_say("cannot write to standard output: %s", strerror(errno));
  ks_buffer_free(text);
  return written ? KS_EXIT_OK : KS_EXIT_BAD_INPUT;
}

int ks_finish_into(ks_buffer *text, const char *path) {
  if (!*path) return ks_finish_with(text);
  ks_error error;
  bool written = ks_file_write(path, text, &error);
  ks_buffer_free(text);
  return written ? KS_EXIT_OK : ks_refuse(&error);
}
