#include "tune/variables.h"

#include "base/hash_table.h"
#include "base/intern.h"
#include "base/text.h"

#include <math.h>

enum { MOST_IN_RANGE = 1024, MOST_IN_SET = UINT16_MAX, MOST_UNBINNED = 64, WIDE_RATIO = 1000 };
#define SLACK 1e-6 // of a step, for rounding in the program's own arithmetic

double ks_variable_number(const ks_variable *variable, const ks_tuning_value *value) {
  return variable->info.type == KS_INTEGER ? (double)value->integer : value->real;
}

// A range as the steps from `first` to `last` above its lower end. Integers are exact in long
// double.
typedef struct {
  long double lower, upper, step, first, last;
  bool is_continuous;
} ladder;

static long double wide(const ks_tuning_info *info, const ks_tuning_value *value) {
  return info->type == KS_INTEGER ? (long double)value->integer : (long double)value->real;
}

static ladder ladder_of(const ks_tuning_info *info) {
  ladder is = {wide(info, &info->range.lower),
               wide(info, &info->range.upper),
               fabsl(wide(info, &info->range.step)),
               0,
               0,
               false};
  is.is_continuous = info->type == KS_REAL && !(is.step > 0);
  if (!(is.step > 0)) is.step = is.is_continuous ? (is.upper - is.lower) / (1 << 20) : 1;
  long double span = is.step > 0 ? (is.upper - is.lower) / is.step : 0,
              slack = info->type == KS_REAL ? SLACK : 0;
  is.first = info->range.is_open_below;
  is.last = info->range.is_open_above ? ceill(span - slack) - 1 : floorl(span + slack);
  if (!isfinite(span) || is.upper < is.lower) is.last = -1;
  return is;
}

static ks_tuning_value rung(const ks_tuning_info *info, const ladder *is, long double step) {
  long double number = fminl(is->lower + step * is->step, is->upper);
  return info->type == KS_INTEGER ? (ks_tuning_value){.integer = (int64_t)number}
                                  : (ks_tuning_value){.real = (double)number};
}

// A long range is thinned: evenly, or by ratio if it spans orders of magnitude.
static void add_range(ks_variable *output) {
  ladder is = ladder_of(&output->info);
  long double low = is.lower + is.first * is.step, high = is.lower + is.last * is.step,
              previous = -1;
  size_t count = (size_t)fmaxl(fminl(is.last - is.first + 1, MOST_IN_RANGE), 0);
  bool is_wide = count == MOST_IN_RANGE && is.lower > 0 && high / low >= WIDE_RATIO;
  for (size_t i = 0; i < count; i++) {
    long double share = count > 1 ? (long double)i / (long double)(count - 1) : 0;
    long double step = is_wide ? (low * powl(high / low, share) - is.lower) / is.step
                               : is.first + share * (is.last - is.first);
    step = fminl(fmaxl(roundl(step), is.first), is.last);
    if (step > previous) KS_APPEND(output->candidates, rung(&output->info, &is, previous = step));
  }
}

static int by_integer(const void *a, const void *b) {
  int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
  return (left > right) - (left < right);
}

static void add_set(ks_variable *output) {
  const ks_tuning_info *info = &output->info;
  size_t size = info->type == KS_TEXT ? KS_TUNING_TEXT : sizeof(int64_t);
  for (size_t i = 0; info->set.values && i < KS_MIN(info->set.size, MOST_IN_SET); i++) {
    ks_tuning_value value;
    const char *given = (const char *)info->set.values + i * size;
    memset(&value, 0, sizeof value);
    memcpy(&value, given, info->type == KS_TEXT ? strnlen(given, size - 1) : size);
    KS_APPEND(output->candidates, value);
  }
  if (info->type != KS_TEXT && ks_variable_is_ordered(output))
    KS_SORT(output->candidates, info->type == KS_INTEGER ? by_integer : ks_doubles_ascending);
}

static uint64_t value_hash(ks_tuning_type type, const ks_tuning_value *value, uint64_t seed) {
  if (type == KS_TEXT)
    return ks_hash_bytes(value->text, strnlen(value->text, KS_TUNING_TEXT - 1), seed);
  return ks_hash_mix(ks_hash_mix((uint64_t)value->integer, seed), seed);
}

static bool is_tile(const char *name, const ks_tuning_info *info) {
  size_t length = strlen(name);
  return info->type == KS_REAL && info->quantity == KS_RANGE && info->range.upper.real < 1 &&
         length > 0 && ks_ends_with(ks_intern_bytes(name, length - 1), "_tile_size_");
}

const ks_variable *ks_variable_declare(const char *name, const ks_tuning_info *info,
                                       bool is_output) {
  static KS_ARRAY(ks_variable *) all; // so that leak checkers stay quiet; the caller takes turns
  ks_variable *variable = ks_zeroed(1, sizeof *variable);
  KS_APPEND(all, variable);
  *variable =
      (ks_variable){.name = ks_intern(name), .hash = ks_hash_text(name, info->type), .info = *info};
  bool is_range = info->quantity == KS_RANGE && info->type != KS_TEXT;
  variable->is_tile = is_output && is_tile(name, info);
  variable->is_binned =
      !is_output && info->type != KS_TEXT && ks_variable_is_ordered(variable) &&
      (is_range ? ladder_of(info).last >= MOST_UNBINNED : info->quantity == KS_UNBOUNDED);
  if (is_output && is_range) add_range(variable);
  if (is_output && info->quantity == KS_SET) add_set(variable);
  KS_EACH (candidate, variable->candidates)
    variable->hash = value_hash(info->type, candidate, variable->hash);
  return variable;
}

// Two bins to each doubling, at fixed places: the leading two bits of the magnitude.
static double bin_start(double number) {
  uint64_t bits;
  memcpy(&bits, &number, sizeof bits);
  bits &= ~(((uint64_t)1 << 51) - 1);
  memcpy(&number, &bits, sizeof bits);
  return number + 0.0;
}

uint64_t ks_input_hash(const ks_variable *input, const ks_tuning_value *value) {
  if (!input->is_binned) return value_hash(input->info.type, value, input->hash);
  return value_hash(KS_REAL,
                    &(ks_tuning_value){.real = bin_start(ks_variable_number(input, value))},
                    input->hash);
}

const char *ks_variable_text(const ks_variable *variable, const ks_tuning_value *value) {
  if (variable->info.type == KS_TEXT) return ks_intern_bytes(value->text, KS_TUNING_TEXT - 1);
  if (variable->is_binned)
    return ks_format("~%.10g", bin_start(ks_variable_number(variable, value)));
  return variable->info.type == KS_INTEGER ? ks_format("%lld", (long long)value->integer)
                                           : ks_format("%.10g", value->real);
}

static bool is_in_range(const ks_tuning_info *info, const ks_tuning_value *value) {
  ladder is = ladder_of(info);
  long double step = is.step > 0 ? (wide(info, value) - is.lower) / is.step : 0;
  return step >= is.first && step <= is.last && (is.is_continuous || step == roundl(step));
}

size_t ks_output_place(const ks_variable *output, const ks_tuning_value *value, bool *is_legal) {
  size_t nearest = 0;
  double least = INFINITY;
  KS_EACH (candidate, output->candidates) {
    bool is_text = output->info.type == KS_TEXT;
    *is_legal = is_text ? strncmp(candidate->text, value->text, KS_TUNING_TEXT - 1) == 0
                        : candidate->integer == value->integer;
    if (*is_legal) return (size_t)(candidate - output->candidates.at);
    double distance =
        is_text ? INFINITY
                : fabs(ks_variable_number(output, candidate) - ks_variable_number(output, value));
    if (distance < least) nearest = (size_t)(candidate - output->candidates.at);
    least = fmin(least, distance);
  }
  *is_legal = !output->candidates.count ||
              (output->info.quantity == KS_RANGE && is_in_range(&output->info, value));
  return nearest;
}
