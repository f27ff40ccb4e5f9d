#include "roofline/work.h"

#include "base/intern.h"
#include "base/lines.h"
#include "base/printable.h"

#include <string.h>

#define BLANKS " \t"
#define FORM "a line is FLOPS BYTES LABEL, for one call"
enum { LONGEST_QUOTE = 60 };

static bool take_number(const char **rest, const char *what, double *number, ks_error *error) {
  if (!**rest) return KS_FAIL(error, "the %s are missing; " FORM, what);
  const char *word = ks_intern_bytes(*rest, strcspn(*rest, BLANKS));
  char *end;
  *number = strtod(word, &end);
  *rest += strlen(word);
  *rest += strspn(*rest, BLANKS);
  return (!*end && (*number == 0 || (*number >= 1e-9 && *number <= 1e30))) ||
         KS_FAIL(error, "'%s' is not a number of %s; " FORM,
                 ks_text_elided(ks_printable(word), LONGEST_QUOTE), what);
}

static bool take_line(void *context, const char *line, ks_error *error) {
  ks_work *work = context;
  ks_declaration made = {.line = ++work->lines};
  line += strspn(line, BLANKS);
  if (!*line || *line == '#') return true;
  if (!take_number(&line, "flops", &made.flops, error) ||
      !take_number(&line, "bytes", &made.bytes, error))
    return false;
  if (!*line) return KS_FAIL(error, "the label is missing; " FORM);
  if (made.flops == 0 && made.bytes == 0) return KS_FAIL(error, "flops and bytes are both zero");
  made.label = ks_intern(line);
  size_t *earlier = ks_map_at(&work->line_of_label, (ks_key){.first = made.label});
  if (*earlier) return KS_FAIL(error, "line %zu has declared this label already", *earlier);
  *earlier = made.line;
  KS_APPEND(work->declared, made);
  return true;
}

bool ks_work_read(ks_work *work, const char *path, ks_error *error) {
  *work = (ks_work){.path = path};
  return !*path || ks_file_each_line(path, take_line, work, error);
}
