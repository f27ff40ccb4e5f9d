// The warnings of a run, in words.
#include "report/parts.h"

#include "base/printable.h"
#include "base/text.h"

enum { MOST_WARNINGS = 10, LONGEST_QUOTE = 100 };

// One paragraph for each reason, naming all that it applies to.
static void put_meter_warnings(ks_page *page) {
  ks_map told = {0};
  KS_EACH (warning, page->profile->warnings) {
    const ks_warning_info *info = ks_warning_named(warning->code);
    if (info->topic != KS_ABOUT_METER || (*ks_map_at(&told, (ks_key){.first = warning->code}))++)
      continue;
    ks_strings names = {0};
    KS_EACH (other, page->profile->warnings)
      if (other->code == warning->code) KS_APPEND(names, ks_printable(other->name));
    ks_page_gap(page);
    ks_page_say(page, KS_ALARM, "%s %s: %s",
                info == &ks_warnings[KS_WARN_METER_MULTIPLEXED] ? "Multiplexed" : "Not measured:",
                ks_join(&names, ", "), info->meaning);
    free(names.at);
  }
  ks_map_free(&told);
}

static void put_stack_warnings(ks_page *page) {
  for (const ks_warning_info *info = ks_warnings; info < ks_warnings + KS_WARNING_COUNT; info++) {
    if (info->topic != KS_ABOUT_STACKS) continue;
    ks_strings names = {0};
    KS_EACH (warning, page->profile->warnings)
      if (strcmp(warning->code, info->code) == 0) KS_APPEND(names, ks_printable(warning->name));
    if (names.count) ks_page_say(page, KS_PLAIN, "%s: %s", info->meaning, ks_join(&names, "; "));
    free(names.at);
  }
}

void ks_put_warnings(ks_page *page) {
  put_stack_warnings(page);
  put_meter_warnings(page);
  size_t count = 0;
  KS_EACH (warning, page->profile->warnings) {
    const ks_warning_info *info = ks_warning_named(warning->code);
    if (info->topic > KS_ABOUT_FAULT || count++ >= MOST_WARNINGS) continue;
    const char *name = ks_name_of(&page->names, &(ks_node){.name = warning->name});
    if (count == 1) ks_page_gap(page);
    ks_page_say(page, KS_ALARM, "Warning %s (%s time%s): %s%s%s", ks_printable(warning->code),
                ks_count(warning->count).text, ks_plural(warning->count), info->meaning,
                *info->meaning && *warning->name ? ": " : "",
                *warning->name ? ks_text_elided(name, LONGEST_QUOTE) : "");
  }
  if (count > MOST_WARNINGS)
    ks_page_say(page, KS_PLAIN, "%zu more warnings are in the profile.", count - MOST_WARNINGS);
}

void ks_report_notices(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_page page = ks_page_open(out, profile, style);
  ks_put_ending(&page);
  ks_put_warnings(&page);
  ks_page_close(&page);
}
