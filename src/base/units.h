// Figures as people read them: three significant digits and a scaled unit.
#pragma once

// Returned by value, so that ks_seconds(t).text can stand in a printf.
typedef struct {
  char text[32];
} ks_figure;

ks_figure ks_seconds(double seconds);
ks_figure ks_bytes(double bytes);
ks_figure ks_count(double count);
// For any unit: "B", "s" and the SI units get a prefix.
ks_figure ks_amount(double value, const char *unit);
ks_figure ks_percent(double part, double whole);
ks_figure ks_word(const char *text); // in the place of a figure

static inline double ks_ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }
static inline const char *ks_plural(double count) { return count == 1 ? "" : "s"; }
