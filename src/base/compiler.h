// The few compiler extensions in use, and short names for relaxed atomics.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define KS_PRINTF(at) __attribute__((format(printf, at, (at) + 1)))
#define KS_EXPORT __attribute__((visibility("default")))
#define KS_INLINE static inline __attribute__((always_inline))
#define KS_COLD __attribute__((cold))
#define KS_NOINLINE __attribute__((noinline))

// A few bytes fit the small reserve for this model in a library that is opened late.
#define KS_FAST_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

#define KS_COUNT(array) (sizeof(array) / sizeof *(array))
#define KS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KS_MAX(a, b) ((a) > (b) ? (a) : (b))

// For a field with one writer at a time and readers anywhere: plain moves, no locked instruction.
#define KS_GET(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define KS_SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)
#define KS_ADD(field, amount) KS_SET(field, KS_GET(field) + (amount))

// For a pointer or flag that hands finished data to another thread or process.
#define KS_PUBLISH(field, value) atomic_store_explicit(&(field), value, memory_order_release)
#define KS_ACQUIRE(field) atomic_load_explicit(&(field), memory_order_acquire)
