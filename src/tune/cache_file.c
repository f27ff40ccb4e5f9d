#include "tune/cache_file.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/lines.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"

#include <math.h>
#include <unistd.h>

#define FORMAT "kscope-tuning"
enum { VERSION = 1, MOST_FIELDS = 8 };

typedef struct {
  ks_cache *cache;
  ks_cache_entry *entry;
  long version;
  bool has_lines, has_ended;
} reading;

ks_cache_entry *ks_cache_entry_for(ks_cache *cache, const char *hardware, const char *name,
                                   uint64_t signature) {
  size_t *place = ks_map_at(&cache->places, (ks_key){hardware, name, signature});
  KS_APPEND_ONCE(
      cache->entries, place,
      (ks_cache_entry){
          .hardware = hardware, .name = name, .signature = signature, .objective = "time"});
  return &cache->entries.at[*place - 1];
}

static bool take_index(const char *text, ks_cache_entry *entry, ks_point_index *index) {
  *index = (ks_point_index){0};
  for (size_t axis = 0; axis < KS_MOST_AXES; axis++) {
    char *end;
    unsigned long place = strtoul(text, &end, 10);
    if (end == text || place > UINT16_MAX) return false;
    index->at[axis] = (uint16_t)place;
    entry->axis_count = axis + 1;
    if (*end != ',') return !*end;
    text = end + 1;
  }
  return false;
}

static bool take_number(const char *text, double *number) {
  char *end;
  *number = strtod(text, &end);
  return end > text && !*end;
}

static bool take_fields(reading *r, const char *const *field, size_t count) {
  ks_cache_entry *entry = r->entry;
  if (strcmp(field[0], "context") == 0 && count == 5) {
    r->entry = ks_cache_entry_for(r->cache, field[1], field[2], strtoull(field[3], NULL, 16));
    r->entry->objective = field[4];
    return true;
  }
  if (strcmp(field[0], "choice") == 0 && count >= 4 && entry) {
    entry->choice = count > 4 ? field[4] : "";
    return take_index(field[1], entry, &entry->answer) &&
           take_number(field[2], &entry->default_cost) && take_number(field[3], &entry->tuned_cost);
  }
  ks_cached_point point;
  double looks;
  if (strcmp(field[0], "point") != 0 || count != 4 || !entry ||
      !take_index(field[1], entry, &point.index) || !take_number(field[2], &point.cost) ||
      !take_number(field[3], &looks) || !(point.cost > -INFINITY && looks >= 1 && looks < 1e9))
    return false;
  point.looks = (size_t)looks;
  KS_APPEND(entry->points, point);
  return true;
}

static bool take_line(void *context, const char *line, ks_error *error) {
  reading *r = context;
  r->has_lines = true;
  if (!*line) return true;
  if (!r->version) {
    r->version = ks_starts_with(line, FORMAT " ") ? strtol(line + strlen(FORMAT), NULL, 10) : 0;
    return r->version == VERSION ||
           KS_FAIL(error, "this is not a tuning cache of version %d", VERSION);
  }
  if (strcmp(line, "end") == 0) return r->has_ended = true;
  const char *fields[MOST_FIELDS];
  size_t count = 0;
  for (const char *at = line; at && count < MOST_FIELDS;
       at = strchr(at, '\t') ? strchr(at, '\t') + 1 : NULL)
    fields[count++] = ks_intern_bytes(at, strcspn(at, "\t"));
  return take_fields(r, fields, count) || KS_FAIL(error, "this is no context, choice or point");
}

ks_cache_outcome ks_cache_read(ks_cache *cache, const char *path, ks_error *error) {
  *cache = (ks_cache){0};
  reading r = {.cache = cache};
  if (access(path, F_OK) != 0) return KS_CACHE_READ;
  if (ks_file_each_line(path, take_line, &r, error) &&
      (r.has_ended || !r.has_lines || KS_FAIL(error, "%s is cut short", ks_path_shown(path))))
    return KS_CACHE_READ;
  ks_cache_free(cache);
  bool is_foreign = r.has_lines && r.version != VERSION;
  return is_foreign || access(path, R_OK) != 0 ? KS_CACHE_UNUSABLE : KS_CACHE_DAMAGED;
}

static void put_index(ks_buffer *out, const char *word, const ks_cache_entry *entry,
                      ks_point_index index) {
  ks_put(out, word);
  for (size_t axis = 0; axis < entry->axis_count; axis++)
    ks_printf(out, "%c%u", axis ? ',' : '\t', index.at[axis]);
}

bool ks_cache_write(const ks_cache *cache, const char *path, ks_error *error) {
  ks_buffer out = {0};
  ks_printf(&out, FORMAT " %d\n", VERSION);
  KS_EACH (entry, cache->entries) {
    if (!entry->choice && !entry->points.count) continue;
    ks_printf(&out, "context\t%s\t%s\t%016llx\t%s\n", entry->hardware, entry->name,
              (unsigned long long)entry->signature, entry->objective);
    if (entry->choice) {
      put_index(&out, "choice", entry, entry->answer);
      ks_printf(&out, "\t%.10g\t%.10g\t%s\n", entry->default_cost, entry->tuned_cost,
                entry->choice);
    }
    for (size_t i = 0; !entry->choice && i < entry->points.count; i++) {
      put_index(&out, "point", entry, entry->points.at[i].index);
      ks_printf(&out, "\t%.10g\t%zu\n", entry->points.at[i].cost, entry->points.at[i].looks);
    }
  }
  ks_put(&out, "end\n");
  bool written = ks_file_write(path, &out, error);
  ks_buffer_free(&out);
  return written;
}

void ks_cache_free(ks_cache *cache) {
  KS_EACH (entry, cache->entries) free(entry->points.at);
  free(cache->entries.at);
  ks_map_free(&cache->places);
  *cache = (ks_cache){0};
}
