// Kokkos's C interface for tuning, from 3.2 to 5.x. Only libkscope_tune.so exports these hooks.
#pragma once
#include "base/compiler.h"

enum { KS_TUNING_TEXT = 64 };

typedef union {
  int64_t integer;
  double real;
  char text[KS_TUNING_TEXT]; // may lack its terminator
} ks_tuning_value;

typedef enum { KS_REAL, KS_INTEGER, KS_TEXT } ks_tuning_type;

typedef struct {
  ks_tuning_type type;
  enum { KS_CATEGORICAL, KS_ORDINAL, KS_INTERVAL, KS_RATIO } category;
  enum { KS_SET, KS_RANGE, KS_UNBOUNDED } quantity;
  union {
    struct {
      size_t size;
      const void *values; // an array of the type
    } set;
    struct {
      ks_tuning_value lower, upper, step;
      bool is_open_below, is_open_above;
    } range;
  };
  void *tools_own;
} ks_tuning_info;

typedef struct {
  size_t id;
  ks_tuning_value value;
  ks_tuning_info *info;
} ks_tuning_variable;

typedef struct {
  size_t id;
  enum { KS_MINIMIZE, KS_MAXIMIZE } direction;
} ks_tuning_goal;

#define KS_TUNING_HOOKS(X)                                                                         \
  X(declare_input_type, (const char *name, size_t id, ks_tuning_info *info), (name, id, info))     \
  X(declare_output_type, (const char *name, size_t id, ks_tuning_info *info), (name, id, info))    \
  X(begin_context, (size_t context), (context))                                                    \
  X(declare_optimization_goal, (size_t context, ks_tuning_goal goal), (context, goal))             \
  X(request_values,                                                                                \
    (size_t context, size_t input_count, const ks_tuning_variable *inputs, size_t output_count,    \
     ks_tuning_variable *outputs),                                                                 \
    (context, input_count, inputs, output_count, outputs))                                         \
  X(end_context, (size_t context, ks_tuning_variable goal), (context, goal))

#define KS_DECLARE_TUNING_HOOK(name, parameters, arguments)                                        \
  KS_EXPORT void kokkosp_##name parameters;
KS_TUNING_HOOKS(KS_DECLARE_TUNING_HOOK)

#define KS_TUNING_CALL(name, parameters, arguments) void(*name) parameters;
typedef struct {
  KS_TUNING_HOOKS(KS_TUNING_CALL)
} ks_tuning_calls;
