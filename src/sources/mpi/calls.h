// What libkscope_mpi.so may call in the core. Every argument of an MPI function is an integer or a
// pointer, so each travels as a word. The upper half of an int's word is undefined.
#pragma once
#include "base/compiler.h"

typedef uintptr_t ks_word;

// KS_MPI_MAP(f, (,), a, b) is f(a), f(b).
// clang-format off
#define KS_MPI_MAP(f, glue, ...) \
  KS_MPI_PICK(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(f, glue, __VA_ARGS__)
#define KS_MPI_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, count, ...) KS_MPI_MAP##count
#define KS_MPI_BARE(...) __VA_ARGS__
#define KS_MPI_MAP1(f, glue, x) f(x)
#define KS_MPI_MAP2(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP1(f, glue, __VA_ARGS__)
#define KS_MPI_MAP3(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP2(f, glue, __VA_ARGS__)
#define KS_MPI_MAP4(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP3(f, glue, __VA_ARGS__)
#define KS_MPI_MAP5(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP4(f, glue, __VA_ARGS__)
#define KS_MPI_MAP6(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP5(f, glue, __VA_ARGS__)
#define KS_MPI_MAP7(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP6(f, glue, __VA_ARGS__)
#define KS_MPI_MAP8(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP7(f, glue, __VA_ARGS__)
#define KS_MPI_MAP9(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP8(f, glue, __VA_ARGS__)
#define KS_MPI_MAP10(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP9(f, glue, __VA_ARGS__)
#define KS_MPI_MAP11(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP10(f, glue, __VA_ARGS__)
#define KS_MPI_MAP12(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP11(f, glue, __VA_ARGS__)
#define KS_MPI_MAP13(f, glue, x, ...) f(x) KS_MPI_BARE glue KS_MPI_MAP12(f, glue, __VA_ARGS__)

// "in_" is the receiving side. `request` and `persistent` are where a new request goes.
#define KS_MPI_FIELDS(f) \
  f(buffer) f(count) f(counts) f(type) f(types) f(destination) f(tag) \
  f(in_buffer) f(in_count) f(in_counts) f(in_type) f(in_types) f(source) f(in_tag) \
  f(comm) f(window) f(root) f(op) f(partitions) f(request) f(persistent) f(message) \
  f(request_count) f(requests) f(flag) f(done_count) f(indices) f(statuses) \
  f(file) f(other_a) f(other_b) f(other_c) f(other_d) f(other_e)
// clang-format on

// The form with large counts has the next number.
typedef enum {
#define KS_MPI_CALL(name, ...) KS_MPI_##name, KS_MPI_##name##_c,
#define KS_MPI_SIZED KS_MPI_CALL
#include "sources/mpi/calls.def"
  KS_MPI_FUNCTION_COUNT
} ks_mpi_function;

typedef struct ks_mpi_call ks_mpi_call;
typedef void ks_mpi_ender(ks_mpi_call *call, int result);

// It lies in the wrapper's frame, so its address tells call paths apart. Only the fields that the
// function's row names are set.
struct ks_mpi_call {
  const void *caller;
#define KS_MPI_WORD(name) ks_word name;
  KS_MPI_FIELDS(KS_MPI_WORD)
#undef KS_MPI_WORD
  // The core's, from the begin to the end.
  struct ks_mpi_site *site;
  const struct ks_mpi_peer *peer;
  uint64_t awaited_bytes;
};

// Returns what must be called afterwards, or NULL. It may replace `statuses`.
typedef ks_mpi_ender *ks_mpi_beginner(ks_mpi_call *call);

typedef struct {
  // Once MPI runs. `library` is a handle in which its symbols are found. False if calls are not to
  // be recorded.
  bool (*join)(void *library);
  // A handle is about to be freed, and its value may come back for something else.
  void (*forget_types)(void);
  void (*forget_ranks)(void);
  ks_mpi_beginner *const *begin; // for each function
  size_t function_count;
} ks_mpi_core;
