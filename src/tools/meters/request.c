#include "tools/meters/request.h"

#include "base/buffer.h"
#include "base/intern.h"
#include "base/spelling.h"
#include "base/text.h"
#include "tools/meters/events.h"
#include "tools/meters/probes.h"

#include <ctype.h>

static const struct {
  const char *name, *list;
} presets[] = {
#define KS_METER_PRESET(name, list) {name, list},
#include "tools/meters/presets.def"
};

static const struct {
  const char *name, *unit, *dividend, *divisor;
} ratios[] = {
#define KS_METER_RATIO(name, unit, dividend, divisor) {name, unit, dividend, divisor},
#include "tools/meters/ratios.def"
};

// The presets come first, at their own places.
static ks_strings known_names(void) {
  ks_strings names = {0};
  for (size_t i = 0; i < KS_COUNT(presets); i++) KS_APPEND(names, presets[i].name);
  ks_probed_meter_names(&names);
  ks_event_names(&names);
  return names;
}

static const char *in_capitals(const char *name) {
  ks_buffer text = {0};
  for (; *name; name++)
    ks_put_repeated(&text, (char)(*name == '-' ? '_' : toupper((unsigned char)*name)), 1);
  return ks_buffer_intern(&text);
}

// Adds the meters that one name stands for.
static bool expand(const char *wanted, ks_strings *meters, ks_error *error) {
  ks_strings names = known_names(), pending = {0};
  KS_APPEND(pending, wanted);
  bool good = true;
  for (size_t i = 0; i < pending.count; i++) {
    const char *name = pending.at[i];
    int index = ks_name_index(name, &names);
    if (index < 0) index = ks_name_index(ks_format("cpu-%s", name), &names);
    if (index >= (int)KS_COUNT(presets)) {
      KS_APPEND(*meters, ks_intern(names.at[index]));
    } else if (index >= 0) {
      ks_strings members = ks_split(presets[index].list, ",");
      KS_EACH (member, members) KS_APPEND(pending, *member);
      free(members.at);
    } else if (ks_starts_with(in_capitals(name), "PAPI_")) {
      KS_APPEND(*meters, in_capitals(name));
    } else if (*name && ks_event_is_foreign(name)) {
      KS_APPEND(*meters, name);
    } else {
      good = KS_FAIL(error, "%s", ks_unknown_name("meter", name, &names));
    }
  }
  free(pending.at);
  free(names.at);
  return good;
}

static void measure(ks_meter_request *request, const ks_strings *meters) {
  KS_EACH (meter, *meters)
    if (ks_name_index(*meter, &request->measured) < 0) KS_APPEND(request->measured, *meter);
}

static void add_quotient(ks_meter_request *request, const char *name, const char *unit,
                         const char *dividend, const char *divisor) {
  KS_APPEND(request->quotients,
            (ks_metric){.name = name, .unit = unit, .dividend = dividend, .divisor = divisor});
}

// NAME, NAME/s or NAME/OTHER.
static bool add_item(ks_meter_request *request, const char *item, ks_error *error) {
  const char *slash = strchr(item, '/');
  bool is_rate = slash && strcmp(slash, "/s") == 0;
  ks_strings above = {0}, below = {0};
  bool good = expand(slash ? ks_intern_bytes(item, slash - item) : item, &above, error) &&
              (!slash || is_rate || expand(slash + 1, &below, error));
  if (good) measure(request, &above);
  if (good) measure(request, &below);
  KS_EACH (dividend, above) {
    if (good && is_rate)
      add_quotient(request, ks_format("%s/s", *dividend), NULL, *dividend, KS_NODE_TIME);
    KS_EACH (divisor, below)
      add_quotient(request, ks_format("%s/%s", *dividend, *divisor), "", *dividend, *divisor);
  }
  free(above.at);
  free(below.at);
  return good;
}

bool ks_meter_request_add(ks_meter_request *request, const char *list, ks_error *error) {
  ks_strings items = ks_split(list, ",; \t");
  bool good = true;
  KS_EACH (item, items) good &= add_item(request, *item, error);
  free(items.at);
  for (size_t i = 0; i < KS_COUNT(ratios); i++)
    add_quotient(request, ratios[i].name, ratios[i].unit, ratios[i].dividend, ratios[i].divisor);
  return good;
}

void ks_meter_request_free(ks_meter_request *request) {
  free(request->measured.at);
  free(request->quotients.at);
}
