#include "base/units.h"

#include "base/compiler.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static ks_figure scaled(double value, const char *const *units, size_t unit_count) {
  size_t unit = 0;
  for (; fabs(value) >= 999.5 && unit + 1 < unit_count; unit++) value /= 1000;
  int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
  ks_figure figure;
  snprintf(figure.text, sizeof figure.text, "%.*f%s", decimals, value, units[unit]);
  return figure;
}

ks_figure ks_seconds(double seconds) {
  static const char *const units[] = {" ns", " us", " ms", " s"};
  return seconds == 0 ? (ks_figure){"0"} : scaled(seconds * 1e9, units, KS_COUNT(units));
}

ks_figure ks_bytes(double bytes) {
  static const char *const units[] = {" B", " kB", " MB", " GB", " TB", " PB", " EB"};
  return scaled(bytes, units, KS_COUNT(units));
}

ks_figure ks_count(double count) {
  static const char *const units[] = {"", "k", "M", "G", "T", "P"};
  return scaled(count, units, count < 1e7 ? 1 : KS_COUNT(units));
}

ks_figure ks_amount(double value, const char *unit) {
  static const char *const prefixes[] = {" ", " k", " M", " G", " T", " P"};
  if (strcmp(unit, "B") == 0) return ks_bytes(value);
  if (strcmp(unit, "s") == 0) return ks_seconds(value);
  bool takes_prefix = strcmp(unit, "W") == 0 || strcmp(unit, "J") == 0 || strcmp(unit, "Hz") == 0 ||
                      strstr(unit, "/s");
  ks_figure figure;
  if (takes_prefix && fabs(value) >= 999.5)
    snprintf(figure.text, sizeof figure.text, "%.20s%.8s",
             scaled(value, prefixes, KS_COUNT(prefixes)).text, unit);
  else if (!*unit && fabs(value) >= 1e7)
    figure = ks_count(value);
  else
    snprintf(figure.text, sizeof figure.text, "%.*g%s%.8s", fabs(value) < 999.5 ? 3 : 7, value,
             *unit && *unit != '%' ? " " : "", unit);
  return figure;
}

ks_figure ks_percent(double part, double whole) {
  ks_figure figure;
  snprintf(figure.text, sizeof figure.text, "%.1f%%", 100 * ks_ratio(part, whole));
  return figure;
}

ks_figure ks_word(const char *text) {
  ks_figure figure;
  snprintf(figure.text, sizeof figure.text, "%s", text);
  return figure;
}
