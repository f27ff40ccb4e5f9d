#include "cli/wrong_file.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/spelling.h"
#include "base/text.h"
#include "profile/save.h"
#include "trace/format.h"

typedef struct {
  const char *start, *readers, *advice;
} file_kind;

static const file_kind kinds[] = {
    {"{\"format\": \"" KS_PROFILE_FORMAT "\"", "report diff assert study roofline",
     "is a profile; kscope report reads it"},
    {KS_TRACE_MAGIC, "timeline", "is a trace; kscope timeline converts it for a viewer"},
    {"kscope-tuning ", "", "is a tuning cache; kscope run --tools tune --tune-cache uses it"},
    {"{\"displayTimeUnit\"", "", "is a timeline, for ui.perfetto.dev or chrome://tracing"},
    {"<!DOCTYPE html>", "", "is a page, for a browser"},
    {"{\"account\"", "",
     "holds the answers of kscope report; give the profile that they came from"},
    {"{\"format\": \"kscope-diff\"", "",
     "is the output of kscope diff; give the profiles that it came from"},
    {"{\"format\": \"kscope-study\"", "",
     "is the output of kscope study; give the profiles that it came from"},
};

const char *ks_wrong_file(const char *path, const char *verb, unsigned operand) {
  enum { TELLING_BYTES = 32 };
  const char *start = ks_file_is_stream(path) ? "" : ks_file_start(path, TELLING_BYTES);
  for (const file_kind *kind = kinds; kind < kinds + KS_COUNT(kinds); kind++) {
    if (!ks_starts_with(start, kind->start)) continue;
    if (!verb || !ks_list_has(kind->readers, verb)) return ks_format("%s %s", path, kind->advice);
    if (strcmp(verb, "assert") == 0 && operand == 1)
      return ks_format(
          "%s is a profile, and the budgets come second; kscope diff compares two profiles", path);
  }
  return NULL;
}
