// The shapes of the tables that stand beside a profile's nodes.
#pragma once

#include "base/compiler.h"

enum { KS_WINDOWS = 128, KS_MOST_COLUMNS = 24 };
// Windows start this long, and double whenever a run outgrows them.
#define KS_FIRST_WINDOW_SECONDS 0.01

#define KS_SEVERAL "(several)"

// The `thread` and `state` of a sample. A worker serves the main thread's kernels.
#define KS_MAIN_THREAD "main"
#define KS_WORKER_THREAD "worker"
#define KS_OTHER_THREAD "other"
#define KS_GUEST_THREAD                                                                            \
  "guest" // until its stack is resolved: in the main thread's frame, for lack of one
#define KS_RUNNING "running"
#define KS_IDLE "idle" // running, but in the threading runtime and not at work
#define KS_BLOCKED "blocked"
#define KS_DESCHEDULED "descheduled"
#define KS_IN_KSCOPE "kscope"
#define KS_CRASHED "crashed"

typedef enum {
  // Keys.
  KS_COLUMN_NODE,
  KS_COLUMN_STACK,    // a row of the table `stacks`
  KS_COLUMN_LOCATION, // a row of the table `locations`
  KS_COLUMN_RANK,
  KS_COLUMN_WINDOW,
  KS_COLUMN_NUMBER,
  KS_COLUMN_TEXT,
  // Values, by how two of them merge.
  KS_COLUMN_SUM,
  KS_COLUMN_TICKS, // a sum of seconds, which the recorder keeps in ticks
  KS_COLUMN_MAX,
  KS_COLUMN_LABEL, // a text, which becomes KS_SEVERAL if two differ
} ks_column_type;

// Each column is one word, so a row's struct can also be walked as an array of these.
typedef union __attribute__((may_alias)) {
  int64_t number;
  const char *text;
  const void *pointer;
  double value;
  _Atomic double live_value;
} ks_datum;

typedef enum {
#define KS_TABLE(name, ...) KS_TABLE_##name,
#include "catalog/tables.def"
#undef KS_TABLE
  KS_TABLE_COUNT
} ks_table_id;

typedef struct {
  const char *name;
  ks_column_type type;
} ks_table_column;

typedef struct {
  const char *name;
  size_t most, width, key_count;
  ks_table_column columns[KS_MOST_COLUMNS];
} ks_table_shape;

extern const ks_table_shape ks_table_shapes[KS_TABLE_COUNT];

static inline bool ks_column_is_text(ks_column_type type) {
  return type == KS_COLUMN_TEXT || type == KS_COLUMN_LABEL;
}
static inline bool ks_column_is_figure(ks_column_type type) {
  return type >= KS_COLUMN_SUM && type != KS_COLUMN_LABEL;
}
static inline bool ks_column_is_reference(ks_column_type type) {
  return type <= KS_COLUMN_LOCATION;
}
static inline bool ks_table_has_windows(const ks_table_shape *shape) {
  return shape->columns[0].type == KS_COLUMN_WINDOW;
}
static inline double ks_column_merged(ks_column_type type, double a, double b) {
  return type == KS_COLUMN_MAX ? KS_MAX(a, b) : a + b;
}
