// libkscope_mpi.so: stands in front of the program's MPI. Fortran's bindings call PMPI_NAME, so
// that is wrapped as well as MPI_NAME. Each goes on to the next function of its own name, which
// keeps other tools in the chain.
#include "sources/mpi/binding.h"

// glibc binds a program's references to a hidden version of a symbol, but dlsym passes over it. So
// a program that looks for MPI, and kscope's own merge, find what they would have found anyway.
#ifdef __GLIBC__
#define VERSION "@KSCOPE"
#else
#define VERSION "@@KSCOPE"
#endif

#define PARAMETER(name) ks_word name
#define KEEP(name) call.name = name
#define KEPT(name) call.name
#define CALLER __builtin_return_address(0)

// Opens a wrapper's body, in which `next` is the function to go on to.
#define WRAPPER(symbol, ...)                                                                       \
  __asm__(".symver wrap_" #symbol ", " #symbol VERSION);                                           \
  KS_EXPORT int wrap_##symbol(__VA_ARGS__) {                                                       \
    static _Atomic(void *) kept;                                                                   \
    int (*next)(__VA_ARGS__) = KS_GET(kept);                                                       \
    if (!KS_LIKELY(next)) next = ks_mpi_find_next(&kept, #symbol, CALLER);

#define RECORDED(symbol, function, ...)                                                            \
  WRAPPER(symbol, KS_MPI_MAP(PARAMETER, (, ), __VA_ARGS__))                                        \
  const ks_mpi_core *core = KS_ACQUIRE(ks_mpi_joined);                                             \
  if (!KS_LIKELY(core)) return next(__VA_ARGS__);                                                  \
  ks_mpi_call call;                                                                                \
  call.caller = CALLER;                                                                            \
  KS_MPI_MAP(KEEP, (;), __VA_ARGS__);                                                              \
  ks_mpi_ender *end = core->begin[function](&call);                                                \
  int result = next(KS_MPI_MAP(KEPT, (, ), __VA_ARGS__));                                          \
  if (KS_LIKELY(end)) end(&call, result);                                                          \
  return result;                                                                                   \
  }

#define KS_MPI_CALL(name, pattern, ...)                                                            \
  RECORDED(MPI_##name, KS_MPI_##name, __VA_ARGS__)                                                 \
  RECORDED(PMPI_##name, KS_MPI_##name, __VA_ARGS__)
#define KS_MPI_SIZED(name, ...) KS_MPI_CALL(name, __VA_ARGS__) KS_MPI_CALL(name##_c, __VA_ARGS__)
#include "sources/mpi/calls.def"

#define FREES(symbol, forget)                                                                      \
  WRAPPER(symbol, void *handle)                                                                    \
  const ks_mpi_core *core = KS_ACQUIRE(ks_mpi_joined);                                             \
  if (core) core->forget();                                                                        \
  return next(handle);                                                                             \
  }

#define STARTS(symbol, ...)                                                                        \
  WRAPPER(symbol, KS_MPI_MAP(PARAMETER, (, ), __VA_ARGS__))                                        \
  ks_mpi_init_begins();                                                                            \
  int result = next(__VA_ARGS__);                                                                  \
  ks_mpi_init_ends(result, CALLER);                                                                \
  return result;                                                                                   \
  }

#define FINALIZES(symbol)                                                                          \
  WRAPPER(symbol, void)                                                                            \
  ks_mpi_finalize_begins();                                                                        \
  return next();                                                                                   \
  }

#define UNRECORDED(prefix)                                                                         \
  FREES(prefix##Type_free, forget_types)                                                           \
  FREES(prefix##Comm_free, forget_ranks)                                                           \
  FREES(prefix##Comm_disconnect, forget_ranks)                                                     \
  STARTS(prefix##Init, count, words)                                                               \
  STARTS(prefix##Init_thread, count, words, required, provided)                                    \
  FINALIZES(prefix##Finalize)

UNRECORDED(MPI_)
UNRECORDED(PMPI_)
