#include "base/cpu_sets.h"

#include "base/buffer.h"

#include <ctype.h>

enum { MOST_SETS = 4 * CPU_SETSIZE };

static bool take(const char **text, char wanted) {
  if (**text != wanted) return false;
  ++*text;
  return true;
}

static bool take_number(const char **text, int limit, int *number) {
  if (!isdigit((unsigned char)**text)) return false;
  for (*number = 0; isdigit((unsigned char)**text) && *number < limit; ++*text)
    *number = *number * 10 + (**text - '0');
  return *number < limit;
}

static bool take_cpus(const char **text, cpu_set_t *cpus) {
  CPU_ZERO(cpus);
  do {
    int first, last;
    if (!take_number(text, CPU_SETSIZE, &first)) return false;
    last = first;
    if (take(text, '-') && !take_number(text, CPU_SETSIZE, &last)) return false;
    for (int cpu = first; cpu <= last; cpu++) CPU_SET(cpu, cpus);
  } while (take(text, ','));
  return true;
}

cpu_set_t ks_cpus_parse(const char *text) {
  cpu_set_t cpus;
  if (!take_cpus(&text, &cpus) || (*text && *text != '\n')) CPU_ZERO(&cpus);
  return cpus;
}

const char *ks_cpus_text(const cpu_set_t *cpus) {
  ks_buffer text = {0};
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (!CPU_ISSET(cpu, cpus)) continue;
    int first = cpu;
    while (CPU_ISSET(cpu + 1, cpus)) cpu++;
    ks_printf(&text, "%s%d", text.size ? "," : "", first);
    if (cpu > first) ks_printf(&text, "-%d", cpu);
  }
  return ks_buffer_intern(&text);
}

int ks_cpus_first(const cpu_set_t *cpus) {
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET(cpu, cpus)) return cpu;
  return -1;
}

bool ks_cpus_within(const cpu_set_t *part, const cpu_set_t *whole) {
  cpu_set_t common;
  CPU_AND(&common, part, whole);
  return CPU_EQUAL(&common, part);
}

static cpu_set_t shifted(const cpu_set_t *cpus, int distance) {
  cpu_set_t moved;
  CPU_ZERO(&moved);
  for (int cpu = 0, left = CPU_COUNT(cpus); left > 0; cpu++) {
    if (!CPU_ISSET(cpu, cpus)) continue;
    CPU_SET(cpu + distance, &moved);
    left--;
  }
  return moved;
}

static int by_first_cpu(const void *a, const void *b) {
  return ks_cpus_first(a) - ks_cpus_first(b);
}

static size_t run_length(const cpu_set_t *sets, size_t count, int stride) {
  size_t length = 1;
  for (; length < count; length++) {
    cpu_set_t next = shifted(&sets[length - 1], stride);
    if (!CPU_EQUAL(&next, &sets[length])) break;
  }
  return length;
}

const char *ks_cpu_sets_text(ks_cpu_sets *sets) {
  KS_SORT(*sets, by_first_cpu);
  ks_buffer text = {0};
  for (size_t i = 0, length; i < sets->count; i += length) {
    int stride = i + 1 < sets->count ? by_first_cpu(&sets->at[i + 1], &sets->at[i]) : 0;
    length = run_length(&sets->at[i], sets->count - i, stride);
    ks_printf(&text, "%s{%s}", i ? " " : "", ks_cpus_text(&sets->at[i]));
    if (length > 1) ks_printf(&text, ":%zu:%d", length, stride);
  }
  return ks_buffer_intern(&text);
}

static bool take_run(const char **text, ks_cpu_sets *sets) {
  cpu_set_t cpus;
  int length = 1, stride = 0;
  if (!take(text, '{') || !take_cpus(text, &cpus) || !take(text, '}')) return false;
  if (take(text, ':') && !(take_number(text, MOST_SETS, &length) && take(text, ':') &&
                           take_number(text, CPU_SETSIZE, &stride)))
    return false;
  for (int i = 0; i < length; i++) {
    if (!CPU_COUNT(&cpus) || sets->count == MOST_SETS) return false;
    KS_APPEND(*sets, cpus);
    if (stride) cpus = shifted(&cpus, stride);
  }
  return true;
}

ks_cpu_sets ks_cpu_sets_parse(const char *text) {
  ks_cpu_sets sets = {0};
  bool is_sound = take_run(&text, &sets);
  while (is_sound && take(&text, ' ')) is_sound = take_run(&text, &sets);
  if (!is_sound || *text) sets.count = 0;
  return sets;
}
