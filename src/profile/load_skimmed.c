// Jansson's parser takes a call for each character and strtod for each number, which is three
// quarters of the time of loading a profile.
#include "profile/load_skimmed.h"

#include "profile/json_input.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 32, LONGEST_KEY = 256, EXACT_DIGITS = 15 };

typedef struct {
  const char *at;
  bool (*needs)(ks_table_id table);
  ks_buffer text; // the latest string
} skimmer;

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

static char next_token(skimmer *s) {
  while (*s->at == ' ' || *s->at == '\n' || *s->at == '\t' || *s->at == '\r') s->at++;
  return *s->at;
}

static bool take(skimmer *s, char token) {
  bool is_next = next_token(s) == token;
  s->at += is_next;
  return is_next;
}

static int take_digits(const char **at, uint64_t *number) {
  int count = 0;
  for (; is_digit(**at) && count <= 10 * EXACT_DIGITS; count++)
    *number = *number * 10 + (uint64_t)(*(*at)++ - '0');
  return count;
}

// Where the digits and the power of ten are both exact doubles, one operation rounds as strtod
// does.
static json_t *skim_number(skimmer *s) {
  static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                  1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  const char *start = s->at, *first = s->at += *s->at == '-';
  uint64_t digits = 0, exponent = 0;
  int whole = take_digits(&s->at, &digits), fraction = 0, power = 0;
  if (!whole || (whole > 1 && *first == '0')) return NULL;
  if (*s->at == '.' && (s->at++, !(fraction = take_digits(&s->at, &digits)))) return NULL;
  if (*s->at == 'e' || *s->at == 'E') {
    bool is_negative = *++s->at == '-';
    s->at += is_negative || *s->at == '+';
    int length = take_digits(&s->at, &exponent);
    if (!length || length > 3) return NULL;
    power = is_negative ? -(int)exponent : (int)exponent;
  }
  power -= fraction;
  if (whole + fraction > EXACT_DIGITS || (size_t)abs(power) >= KS_COUNT(powers))
    return json_real(strtod(start, NULL));
  double size = power < 0 ? (double)digits / powers[-power] : (double)digits * powers[power];
  return json_real(start < first ? -size : size);
}

// Escapes by number are rare in a profile, and left to Jansson.
static bool skim_text(skimmer *s, bool *is_ascii) {
  static const char escapes[] = "\"\\/bfnrt", escaped[] = "\"\\/\b\f\n\r\t";
  if (!take(s, '"')) return false;
  ks_buffer_cut(&s->text, 0);
  for (*is_ascii = true;; s->at += 2) {
    const char *start = s->at;
    for (; (unsigned char)*s->at >= ' ' && *s->at != '"' && *s->at != '\\'; s->at++)
      *is_ascii &= !(*s->at & 0x80);
    ks_put_bytes(&s->text, start, (size_t)(s->at - start));
    const char *escape = *s->at == '\\' && s->at[1] ? strchr(escapes, s->at[1]) : NULL;
    if (!escape) return *s->at == '"' && s->at++;
    ks_put_bytes(&s->text, &escaped[escape - escapes], 1);
  }
}

static bool pass_object(skimmer *s) {
  for (size_t depth = 0; *(s->at += strcspn(s->at, "\"{}"));) {
    bool is_ascii;
    if (*s->at != '"')
      depth += *s->at++ == '{' ? 1 : -1;
    else if (!skim_text(s, &is_ascii))
      return false;
    if (!depth) return true;
  }
  return false;
}

static bool is_needed(const skimmer *s, const char *name) {
  for (ks_table_id table = 0; table < KS_TABLE_COUNT; table++)
    if (strcmp(ks_table_shapes[table].name, name) == 0) return s->needs(table);
  return true;
}

static json_t *skim_value(skimmer *s, int depth, bool is_of_tables);

static json_t *skim_object(skimmer *s, int depth, bool is_of_tables) {
  json_t *object = json_object();
  if (take(s, '}')) return object;
  do {
    char key[LONGEST_KEY];
    bool is_ascii;
    if (!skim_text(s, &is_ascii) || s->text.size >= sizeof key || !take(s, ':')) return NULL;
    memcpy(key, ks_buffer_text(&s->text), s->text.size + 1);
    json_t *value = is_of_tables && !is_needed(s, key) && next_token(s) == '{'
                        ? (pass_object(s) ? json_null() : NULL)
                        : skim_value(s, depth, depth == 1 && strcmp(key, "tables") == 0);
    if (!value ||
        (is_ascii ? json_object_set_new_nocheck : json_object_set_new)(object, key, value))
      return NULL;
  } while (take(s, ','));
  return take(s, '}') ? object : NULL;
}

static json_t *skim_array(skimmer *s, int depth) {
  json_t *array = json_array();
  if (take(s, ']')) return array;
  do {
    if (json_array_append_new(array, skim_value(s, depth, false))) return NULL;
  } while (take(s, ','));
  return take(s, ']') ? array : NULL;
}

static json_t *skim_word(skimmer *s, const char *word, json_t *value) {
  if (strncmp(s->at, word, strlen(word)) != 0) return NULL;
  s->at += strlen(word);
  return value;
}

static json_t *skim_value(skimmer *s, int depth, bool is_of_tables) {
  bool is_ascii;
  if (depth == DEEPEST) return NULL;
  switch (next_token(s)) {
    case '{': s->at++; return skim_object(s, depth + 1, is_of_tables);
    case '[': s->at++; return skim_array(s, depth + 1);
    case 't': return skim_word(s, "true", json_true());
    case 'f': return skim_word(s, "false", json_false());
    case 'n': return skim_word(s, "null", json_null());
    case '"':
      if (!skim_text(s, &is_ascii)) return NULL;
      return (is_ascii ? json_stringn_nocheck : json_stringn)(ks_buffer_text(&s->text),
                                                              s->text.size);
    default: return skim_number(s);
  }
}

json_t *ks_json_skim(const ks_buffer *content, bool (*needs)(ks_table_id table)) {
  skimmer s = {.at = ks_buffer_text(content), .needs = needs};
  ks_json_use_blocks();
  json_t *root = next_token(&s) == '{' ? skim_value(&s, 0, false) : NULL;
  ks_buffer_free(&s.text);
  return !next_token(&s) && s.at == ks_buffer_text(content) + content->size ? root : NULL;
}
