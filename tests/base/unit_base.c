#include "unit.h"

#include "base/hash_table.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/same_text.h"
#include "base/statistics.h"
#include "base/units.h"
#include <math.h>

#include <sys/mman.h>
#include <unistd.h>

static bool holds(const ks_hash_table *table, uint64_t hash, const void *wanted, ks_probe *probe) {
  void *item;
  for (*probe = ks_hash_probe(table, hash); (item = ks_hash_next(probe));)
    if (item == wanted) return true;
  return false;
}

// Few distinct hashes near the end of the table make long runs that wrap round.
TEST(table_agrees_with_an_array_through_adds_and_removes) {
  enum { ITEMS = 200 };
  bool present[ITEMS] = {0};
  ks_hash_table table = {0};
  for (uint64_t step = 0; step < 20000; step++) {
    size_t i = ks_hash_mix(step, 1) % ITEMS;
    uint64_t hash = UINT64_MAX - i % 7;
    ks_probe probe;
    assert_int_equal(holds(&table, hash, &present[i], &probe), present[i]);
    if (present[i])
      ks_hash_remove(&table, &probe);
    else
      assert_true(ks_hash_add(&table, hash, &present[i]));
    present[i] = !present[i];
  }
  ks_hash_free(&table);
}

TEST(hash_sees_every_byte) {
  for (size_t size = 1; size < 50; size++) {
    char text[50] = {0};
    uint64_t plain = ks_hash_bytes(text, size, 0);
    for (size_t i = 0; i < size; text[i++] = 0) {
      text[i] = 1;
      assert_int_not_equal(ks_hash_bytes(text, size, 0), plain);
    }
  }
}

// The text ends at the last byte before a page that cannot be read.
TEST(same_text_agrees_with_strcmp_at_every_length_and_alignment) {
  size_t page = (size_t)sysconf(_SC_PAGESIZE);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
  for (size_t round = 0; round < 200000; round++) {
    uint64_t noise = ks_hash_mix(round, 3);
    size_t length = noise % 50, kept_length = noise >> 8 & 1 ? length : (noise >> 9) % 50;
    char padded[50 + 2 * KS_TEXT_MARGIN] = {0}, *kept = padded + KS_TEXT_MARGIN;
    char *text = pages + page - 1 - length - (noise >> 20 & 1 ? 0 : (noise >> 21) % 16);
    memset(pages + page - 100, 'a', 100);
    memset(kept, 'a', kept_length);
    text[length] = '\0';
    if (length && noise >> 30 & 1) text[(noise >> 32) % length] = 'b';
    assert_int_equal(ks_same_text(kept, text), strcmp(kept, text) == 0);
  }
}

TEST(figures_have_three_digits) {
  assert_string_equal(ks_seconds(0.0009996).text, "1.00 ms");
  assert_string_equal(ks_seconds(12.34).text, "12.3 s");
  assert_string_equal(ks_seconds(86400).text, "86400 s");
  assert_string_equal(ks_bytes(999).text, "999 B");
  assert_string_equal(ks_bytes(-2669008).text, "-2.67 MB");
  assert_string_equal(ks_count(9999999).text, "9999999");
  assert_string_equal(ks_count(2.5e9).text, "2.50G");
  assert_string_equal(ks_percent(1, 0).text, "0.0%");
}

TEST(only_valid_utf8_is_shown_as_it_is) {
  assert_string_equal(ks_printable("Gr\xc3\xb6\xc3\x9f"), "Gr\xc3\xb6\xc3\x9f");
  assert_string_equal(ks_printable("a\033[2J\n"), "a\\x1b[2J\\x0a");
  assert_string_equal(ks_printable("\xc0\xaf \xed\xa0\x80 \xc3"),
                      "\\xc0\\xaf \\xed\\xa0\\x80 \\xc3");
}

TEST(eliding_counts_columns) {
  assert_string_equal(ks_text_elided("abcdefghijklmnop", 9), "abc...nop");
  assert_string_equal(ks_text_elided("short", 9), "short");
  assert_string_equal(ks_text_elided("\u6e29\u5ea6\u6e29\u5ea6\u6e29\u5ea6", 9), "\u6e29...\u5ea6");
}

TEST(a_wild_value_moves_neither_median_nor_deviation) {
  double numbers[] = {4, 1000, 2, 1, 3};
  ks_values values = {numbers, KS_COUNT(numbers), 0};
  assert_float_equal(ks_median(&values), 3, 0);
  assert_float_equal(ks_quantile(&values, 0.125), 1.5, 0);
  assert_float_equal(ks_robust_deviation(&values), 1.4826, 1e-6);
}

TEST(students_t_agrees_with_the_tables) {
  const double known[][3] = {{0.975, 1, 12.706}, {0.975, 2, 4.303}, {0.975, 3, 3.182},
                             {0.995, 4, 4.604},  {0.999, 8, 4.501}, {0.9999, INFINITY, 3.719}};
  for (size_t i = 0; i < KS_COUNT(known); i++)
    assert_float_equal(ks_student_t(known[i][0], known[i][1]) / known[i][2], 1, 0.005);
}

TEST(a_path_is_tidied_unless_a_link_is_in_the_way) {
  static const char *const cases[][2] = {{"/no/src/a/../loop.hpp", "/no/src/loop.hpp"},
                                         {"./no/./a/b/../../c.h", "no/c.h"},
                                         {"../../no/a.h", "../../no/a.h"},
                                         {"/proc/self/fd/../status", "/proc/self/status"},
                                         {"/proc/thread-self/..", "/proc/thread-self/.."}};
  for (size_t i = 0; i < KS_COUNT(cases); i++)
    assert_string_equal(ks_path_tidied(cases[i][0]), cases[i][1]);
}

RUN_TESTS(T(a_path_is_tidied_unless_a_link_is_in_the_way),
          T(a_wild_value_moves_neither_median_nor_deviation), T(students_t_agrees_with_the_tables),
          T(table_agrees_with_an_array_through_adds_and_removes), T(hash_sees_every_byte),
          T(same_text_agrees_with_strcmp_at_every_length_and_alignment),
          T(figures_have_three_digits), T(only_valid_utf8_is_shown_as_it_is),
          T(eliding_counts_columns))
