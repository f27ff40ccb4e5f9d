#include "roofline/loops.h"

#ifndef __OPTIMIZE__
#error "This file measures the CPU only if it is optimized, as src/CMakeLists.txt arranges."
#endif

// Volatile, so that the compiler can neither work out the sums nor drop them.
static const volatile float tiny = 1e-20F;

// The chains are independent, and enough to hide the latency of each pipe without leaving the
// registers. x += x * m is one instruction wherever there is a fused multiply-add.
#define FLOPS_LOOP(name, target, type, width, chains)                                              \
  target static double name(void *data, size_t size, size_t passes) {                              \
    typedef type vector __attribute__((vector_size(width)));                                       \
    vector factor = (vector){0} + (type)tiny, sums[chains];                                        \
    _Pragma("GCC unroll 32") for (int i = 0; i < chains; i++) sums[i] =                            \
        (vector){0} + (type)(tiny + 1);                                                            \
    for (size_t pass = 0; pass < passes; pass++) {                                                 \
      _Pragma("GCC unroll 32") for (int i = 0; i < chains; i++) sums[i] += sums[i] * factor;       \
    }                                                                                              \
    volatile vector kept;                                                                          \
    _Pragma("GCC unroll 32") for (int i = 0; i < chains; i++) kept = sums[i];                      \
    (void)kept;                                                                                    \
    return 2.0 * chains * width / sizeof(type) * (double)passes;                                   \
  }

// `step` makes `accesses` loads and stores at `x`, and at `y` in the other half if it has two
// `streams`. There is no arithmetic, which could be what limits the loop.
#define TRAFFIC_LOOP(name, target, width, streams, accesses, step)                                 \
  target static double name(void *data, size_t size, size_t passes) {                              \
    typedef double vector __attribute__((vector_size(width)));                                     \
    size_t count = size / width / streams;                                                         \
    volatile vector *first = data, *end = first + count;                                           \
    for (size_t pass = 0; pass < passes; pass++)                                                   \
      for (volatile vector *block = first; block < end; block += 8) {                              \
        _Pragma("GCC unroll 8") for (int i = 0; i < 8; i++) {                                      \
          volatile vector *x = block + i, *y = x + count * (streams - 1);                          \
          vector loaded = *x;                                                                      \
          step;                                                                                    \
          (void)loaded, (void)y;                                                                   \
        }                                                                                          \
      }                                                                                            \
    return (double)(count * width * accesses) * (double)passes;                                    \
  }

#define LOOPS(name, title, target, width, chains)                                                  \
  FLOPS_LOOP(name##_double, target, double, width, chains)                                         \
  FLOPS_LOOP(name##_single, target, float, width, chains)                                          \
  TRAFFIC_LOOP(name##_read, target, width, 1, 1, )                                                 \
  TRAFFIC_LOOP(name##_update, target, width, 1, 2, *x = loaded)                                    \
  TRAFFIC_LOOP(name##_axpy, target, width, 2, 3, *y = *y)                                          \
  static const ks_loops name = {                                                                   \
      title, name##_double, name##_single, {name##_read, name##_update, name##_axpy}};

#ifdef __x86_64__
LOOPS(avx512, "AVX-512", __attribute__((target("avx512f"))), 64, 24)
LOOPS(avx2, "AVX2+FMA", __attribute__((target("avx2,fma"))), 32, 14)
LOOPS(sse2, "SSE2", , 16, 14)

const ks_loops *ks_widest_loops(void) {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f")) return &avx512;
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &avx2 : &sse2;
}
#else
LOOPS(portable, "128-bit vectors", , 16, 24)

const ks_loops *ks_widest_loops(void) { return &portable; }
#endif
