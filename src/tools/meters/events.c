#include "tools/meters/events.h"

#include "base/spelling.h"
#include "base/text.h"

#include <ctype.h>
#include <linux/perf_event.h>
#include <math.h>
#include <string.h>

#define HARDWARE(event)                                                                            \
  { PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event, 0, 0 }
#define SOFTWARE(event)                                                                            \
  { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##event, 0, 0 }
#define CACHE(cache, operation, result)                                                            \
  {                                                                                                \
    PERF_TYPE_HW_CACHE,                                                                            \
        PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_OP_##operation << 8 |                    \
            PERF_COUNT_HW_CACHE_RESULT_##result << 16,                                             \
        0, 0                                                                                       \
  }

// `preset` is the PAPI name that an event stands in for where PAPI has nothing to offer.
static const struct {
  const char *name, *preset;
  ks_event_code code;
} generic[] = {
    {"task-clock", "", SOFTWARE(TASK_CLOCK)},
    {"cpu-clock", "", SOFTWARE(CPU_CLOCK)},
    {"page-faults", "", SOFTWARE(PAGE_FAULTS)},
    {"cpu-migrations", "", SOFTWARE(CPU_MIGRATIONS)},
    {"cycles", "PAPI_TOT_CYC", HARDWARE(CPU_CYCLES)},
    {"cpu-cycles", "", HARDWARE(CPU_CYCLES)},
    {"ref-cycles", "PAPI_REF_CYC", HARDWARE(REF_CPU_CYCLES)},
    {"instructions", "PAPI_TOT_INS", HARDWARE(INSTRUCTIONS)},
    {"cache-references", "", HARDWARE(CACHE_REFERENCES)},
    {"cache-misses", "", HARDWARE(CACHE_MISSES)},
    {"branches", "PAPI_BR_INS", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-instructions", "", HARDWARE(BRANCH_INSTRUCTIONS)},
    {"branch-misses", "PAPI_BR_MSP", HARDWARE(BRANCH_MISSES)},
    {"stalled-cycles-frontend", "", HARDWARE(STALLED_CYCLES_FRONTEND)},
    {"stalled-cycles-backend", "", HARDWARE(STALLED_CYCLES_BACKEND)},
    {"L1-dcache-loads", "", CACHE(L1D, READ, ACCESS)},
    {"L1-dcache-load-misses", "PAPI_L1_LDM", CACHE(L1D, READ, MISS)},
    {"L1-dcache-stores", "", CACHE(L1D, WRITE, ACCESS)},
    {"L1-icache-load-misses", "PAPI_L1_ICM", CACHE(L1I, READ, MISS)},
    {"LLC-loads", "", CACHE(LL, READ, ACCESS)},
    {"LLC-load-misses", "", CACHE(LL, READ, MISS)},
    {"LLC-stores", "", CACHE(LL, WRITE, ACCESS)},
    {"LLC-store-misses", "", CACHE(LL, WRITE, MISS)},
    {"dTLB-loads", "", CACHE(DTLB, READ, ACCESS)},
    {"dTLB-load-misses", "", CACHE(DTLB, READ, MISS)},
    {"dTLB-store-misses", "", CACHE(DTLB, WRITE, MISS)},
    {"iTLB-load-misses", "PAPI_TLB_IM", CACHE(ITLB, READ, MISS)},
};

static const ks_events_plugin *papi;

void ks_event_names(ks_strings *names) {
  for (size_t i = 0; i < KS_COUNT(generic); i++) KS_APPEND(*names, generic[i].name);
}

static bool is_raw(const char *name) {
  return name[0] == 'r' && name[1] && !name[1 + strspn(name + 1, "0123456789abcdef")];
}

bool ks_event_is_foreign(const char *name) {
  bool has_lower_case = false;
  for (const char *at = name; *at; at++) has_lower_case |= islower((unsigned char)*at) != 0;
  return is_raw(name) || !has_lower_case || strpbrk(name, ":.");
}

ks_warning_id ks_event_look_up(const char *name, ks_event_recipe *recipe) {
  ks_event_recipe built_in = {.formula = "N0|"};
  if (is_raw(name))
    built_in.codes[built_in.count++] =
        (ks_event_code){PERF_TYPE_RAW, strtoull(name + 1, NULL, 16), 0, 0};
  for (size_t i = 0; i < KS_COUNT(generic); i++)
    if (ks_same_name(name, generic[i].name) || strcmp(name, generic[i].preset) == 0)
      built_in.codes[built_in.count++] = generic[i].code;
  ks_warning_id lack = KS_WARN_METER_NEEDS_PAPI;
  ks_error told_by_doctor;
  if ((!built_in.count || ks_starts_with(name, "PAPI_")) &&
      (papi = ks_plugin_open("events", sizeof *papi, &told_by_doctor))) {
    ks_event_search found = papi->look_up(name, recipe);
    if (found == KS_EVENT_FOUND) return KS_NO_WARNING;
    lack = found == KS_EVENT_UNKNOWN ? KS_WARN_METER_UNKNOWN : KS_WARN_METER_UNSUPPORTED;
  }
  *recipe = built_in;
  return built_in.count ? KS_NO_WARNING : lack;
}

void ks_event_look_ups_end(void) {
  if (papi) papi->finish();
}

static double combine(char sign, double a, double b) {
  return sign == '+'   ? a + b
         : sign == '-' ? a - b
         : sign == '*' ? a * b
         : sign == '/' ? a / b
                       : NAN;
}

static double evaluate(const ks_event_recipe *recipe, const double *counts) {
  double stack[2 * KS_MOST_TERMS];
  size_t depth = 0;
  for (const char *at = recipe->formula; *(at += strspn(at, "|")); at += strcspn(at, "|")) {
    bool is_operand = *at == 'N' || isdigit((unsigned char)*at);
    size_t index = *at == 'N' ? strtoul(at + 1, NULL, 10) : 0;
    if (is_operand ? depth == KS_COUNT(stack) || index >= recipe->count : depth < 2) return NAN;
    if (is_operand) {
      stack[depth++] = *at == 'N' ? counts[index] : strtod(at, NULL);
    } else {
      depth--;
      stack[depth - 1] = combine(*at, stack[depth - 1], stack[depth]);
    }
  }
  return depth == 1 ? stack[0] : NAN;
}

bool ks_event_weights(const ks_event_recipe *recipe, double *weights) {
  double probe[KS_MOST_TERMS], expected = 0;
  for (size_t i = 0; i < recipe->count; i++) {
    double one[KS_MOST_TERMS] = {0};
    one[i] = 1;
    weights[i] = evaluate(recipe, one);
    probe[i] = (double)i + 2;
    expected += weights[i] * probe[i];
  }
  return fabs(evaluate(recipe, probe) - expected) < 1e-9;
}
