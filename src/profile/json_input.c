#include "profile/json_input.h"

#include "base/intern.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

enum { LARGEST_WHOLE = 1 << 30 };

// A document is dropped whole, so its many small values come from a few large blocks.
static _Thread_local KS_ARRAY(char *) blocks;
static _Thread_local size_t block_left;

static void *take_from_block(size_t size) {
  enum { BLOCK = 1 << 16, ALIGNMENT = 8 };
  size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
  if (size > block_left) {
    block_left = KS_MAX(size, BLOCK);
    char *block = malloc(block_left);
    if (!block) ks_out_of_memory();
    KS_APPEND(blocks, block);
  }
  block_left -= size;
  return blocks.at[blocks.count - 1] + block_left;
}

static void leave_in_block(void *value) {}

static void set_allocator(void) {
  json_set_alloc_funcs(take_from_block, leave_in_block);
  json_object_seed(0);
}

void ks_json_drop(void) {
  KS_EACH (block, blocks) free(*block);
  free(blocks.at);
  blocks.at = NULL;
  blocks.count = blocks.room = block_left = 0;
}

// A cut inside a number or a word looks like any bad token, except for where it is.
static bool is_truncated(const ks_buffer *content, const json_error_t *problem) {
  return json_error_code(problem) == json_error_premature_end_of_input ||
         ((size_t)problem->position >= content->size && content->bytes[0] == '{' &&
          json_error_code(problem) != json_error_end_of_input_expected);
}

json_t *ks_json_parse(const ks_buffer *content, ks_error *error) {
  if (content->size == 0) {
    ks_error_set(error, "the file is empty");
    return NULL;
  }
  size_t skipped = ks_order_mark_size(content->bytes);
  json_error_t problem;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, set_allocator);
  json_t *root = json_loadb(content->bytes + skipped, content->size - skipped,
                            JSON_DECODE_INT_AS_REAL, &problem);
  if (!root && is_truncated(content, &problem))
    ks_error_set(error, "truncated: the file ends early, in line %d", problem.line);
  else if (!root)
    ks_error_set(error, "not valid JSON, in line %d: %s", problem.line, problem.text);
  return root;
}

void ks_json_fault(ks_json_input *in, const char *key, const char *problem) {
  if (in->failed) return;
  in->failed = true;
  if (in->array)
    ks_error_set(in->error, "%s[%zu]: \"%s\" %s", in->array, in->element, key, problem);
  else
    ks_error_set(in->error, "\"%s\" %s", key, problem);
}

json_t *ks_json_member(ks_json_input *in, const json_t *object, const char *key, json_type type,
                       bool required) {
  static const char *const complaints[] = {[JSON_OBJECT] = "must be an object",
                                           [JSON_ARRAY] = "must be an array",
                                           [JSON_STRING] = "must be a string",
                                           [JSON_REAL] = "must be a number",
                                           [JSON_TRUE] = "must be true or false"};
  json_t *value = json_object_get(object, key);
  if (!value || json_is_null(value)) {
    if (required) ks_json_fault(in, key, "is missing");
    return NULL;
  }
  if (json_typeof(value) == type || (type == JSON_TRUE && json_is_boolean(value))) return value;
  ks_json_fault(in, key, complaints[type]);
  return NULL;
}

double ks_json_checked(ks_json_input *in, const char *key, double value, double least) {
  if (value >= least && value <= KS_LARGEST_FIGURE) return value;
  ks_json_fault(in, key, value < 0 && least == 0 ? "must not be negative" : "is out of range");
  return 0;
}

double ks_json_figure(ks_json_input *in, const json_t *object, const char *key, bool required) {
  return ks_json_checked(
      in, key, json_number_value(ks_json_member(in, object, key, JSON_REAL, required)), 0);
}

int ks_json_whole(ks_json_input *in, const json_t *object, const char *key, int fallback) {
  const json_t *given = ks_json_member(in, object, key, JSON_REAL, false);
  double value = json_number_value(given);
  if (given && (value < 0 || value > LARGEST_WHOLE || value != floor(value)))
    ks_json_fault(in, key, "must be a whole number in range");
  return given && !in->failed ? (int)value : fallback;
}

static const char *from_hexadecimal(ks_json_input *in, const char *key, const char *digits) {
  size_t length = strlen(digits);
  if (length % 2 || strspn(digits, "0123456789abcdefABCDEF") != length)
    ks_json_fault(in, key, "must be pairs of hexadecimal digits");
  ks_buffer bytes = {0};
  for (size_t i = 0; i < length && !in->failed; i += 2)
    ks_put_repeated(&bytes, (char)strtol((char[]){digits[i], digits[i + 1], 0}, NULL, 16), 1);
  return ks_buffer_intern(&bytes);
}

const char *ks_json_text(ks_json_input *in, const json_t *object, const char *key, bool required) {
  const char *value = json_string_value(ks_json_member(in, object, key, JSON_STRING, required));
  if (value && strstr(value, "\xef\xbf\xbd")) {
    const char *raw_key = ks_format("%s_hex", key);
    const char *raw = json_string_value(ks_json_member(in, object, raw_key, JSON_STRING, false));
    if (raw) return from_hexadecimal(in, raw_key, raw);
  }
  return ks_intern(value ? value : "");
}
