// Names that people type: of options, tools, formats and the like.
#pragma once

#include "base/alloc.h"
#include "base/diagnostics.h"

// Names ignore case and treat '-' and '_' alike.
bool ks_same_name(const char *a, const char *b);
bool ks_list_has(const char *list, const char *name); // with commas or blanks between
bool ks_means_yes(const char *value);
// The index of `name` among `names`, or -1.
int ks_name_index(const char *name, const ks_strings *names);
// "unknown WHAT 'name'; did you mean 'nearest'?"
const char *ks_unknown_name(const char *what, const char *name, const ks_strings *names);

// The index of `name`, or -1 with that message. A few names are all listed in it.
int ks_choose_name(const char *what, const char *name, const ks_strings *names, ks_error *error);
// The same among the rows of a table, each of which starts with its name. NULL if there is none.
const void *ks_choose_row(const char *what, const char *name, const void *rows, size_t count,
                          size_t row_size, ks_error *error);
#define KS_CHOOSE_ROW(what, name, rows, count, error)                                              \
  ((__typeof__(&*(rows)))ks_choose_row(what, name, rows, count, sizeof *(rows), error))
