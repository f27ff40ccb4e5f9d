#include "profile/origin.h"

#include "base/intern.h"
#include "base/json.h"
#include "base/text.h"

ks_origin_form ks_origin_form_of(const char *section) {
  if (strcmp(section, "command") == 0) return KS_ORIGIN_LIST;
  return strcmp(section, "hosts") == 0 || strcmp(section, "gpus") == 0 ? KS_ORIGIN_SET
                                                                       : KS_ORIGIN_OBJECT;
}

static const char *section_of(const char *key) { return ks_intern_bytes(key, strcspn(key, ".")); }

static ks_origin_form form_of_key(const char *key) {
  return strchr(key, '.') ? ks_origin_form_of(section_of(key)) : KS_ORIGIN_WORD;
}

static int by_value(const void *a, const void *b) {
  return strverscmp(((const ks_setting *)a)->value, ((const ks_setting *)b)->value);
}

ks_settings ks_origin_section(const ks_profile *profile, const char *section) {
  const char *prefix = ks_format("%s.", section);
  ks_settings facts = {0};
  KS_EACH (fact, profile->origin)
    if (ks_starts_with(fact->key, prefix))
      KS_APPEND(facts, (ks_setting){ks_intern(fact->key + strlen(prefix)), fact->value});
  if (ks_origin_form_of(section) == KS_ORIGIN_SET) KS_SORT(facts, by_value);
  return facts;
}

const char *ks_origin_joined(const ks_profile *profile, const char *section,
                             const char *separator) {
  ks_settings facts = ks_origin_section(profile, section);
  ks_buffer text = {0};
  KS_EACH (fact, facts) ks_printf(&text, "%s%s", fact > facts.at ? separator : "", fact->value);
  free(facts.at);
  return ks_buffer_intern(&text);
}

void ks_origin_merge(ks_profile *total, const ks_profile *more, bool has_lowest_rank) {
  if (has_lowest_rank && more->origin.count) {
    ks_settings earlier = ks_profile_take_origin(total);
    KS_EACH (fact, more->origin) ks_profile_add_origin(total, *fact);
    KS_EACH (fact, earlier)
      if (form_of_key(fact->key) == KS_ORIGIN_SET) ks_profile_add_origin(total, *fact);
    free(earlier.at);
    return;
  }
  KS_EACH (fact, more->origin)
    if (form_of_key(fact->key) == KS_ORIGIN_SET) ks_profile_add_origin(total, *fact);
}

static void put_section(ks_buffer *out, const ks_profile *profile, const char *section) {
  bool is_object = ks_origin_form_of(section) == KS_ORIGIN_OBJECT;
  ks_settings facts = ks_origin_section(profile, section);
  ks_put(out, is_object ? "{" : "[");
  KS_EACH (fact, facts) {
    if (is_object)
      ks_json_key(out, fact->key);
    else
      ks_json_element(out, NULL);
    ks_json_string(out, fact->value);
  }
  ks_put(out, is_object ? "}" : "]");
  free(facts.at);
}

void ks_origin_put_json(ks_buffer *out, const ks_profile *profile) {
  ks_map written = {0};
  ks_put(out, "{");
  KS_EACH (fact, profile->origin) {
    const char *section = section_of(fact->key);
    if ((*ks_map_at(&written, (ks_key){.first = section}))++) continue;
    ks_json_key(out, section);
    if (form_of_key(fact->key) == KS_ORIGIN_WORD)
      ks_json_string(out, fact->value);
    else
      put_section(out, profile, section);
  }
  ks_put(out, "}");
  ks_map_free(&written);
}
