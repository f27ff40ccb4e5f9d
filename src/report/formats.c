#include "report/report.h"

#include "base/spelling.h"
#include "profile/save.h"

void ks_report_json(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_profile_put_json(out, profile);
}

const ks_format_entry ks_formats[] = {
#define KS_FORMAT(identifier, name, summary) {name, summary, ks_report_##identifier},
#include "report/formats.def"
    {0}};

const ks_format_entry *ks_format_named(const char *name, ks_error *error) {
  return KS_CHOOSE_ROW("format", name, ks_formats, KS_COUNT(ks_formats) - 1, error);
}
