#include "symbols/owners.h"

#include "base/path.h"
#include "base/text.h"

#include <string.h>

typedef struct {
  ks_owner owner;
  const char *prefixes; // with a space after each
} rule;

static const rule modules[] = {
    {KS_KSCOPE_CODE, "libkscope "},
    {KS_THREAD_CODE, "libgomp libomp. libomp- libiomp libnvomp libcraymp "},
    {KS_KOKKOS_CODE, "python libpython libkokkoscore libtrilinos_kokkoscore "},
    {KS_LIBRARY_CODE,
     "libc. libc- libm. libm- libmvec libpthread librt. libdl. libstdc++ libc++ "
     "libgcc_s libgfortran libunwind "
     "libasan libtsan ld- linux-vdso libmpi libopen- libpmi mca_ libmca_ libucp. libucs. "
     "libuct libucm. libfabric "
     "libpsm libevent libhwloc libcuda libcupti libnv libamdhip libhsa libroc "
     "libsycl libur_ libze_ "
     "libOpenCL libxpti libcublas libcusparse libcusolver libcufft "},
};

static const rule functions[] = {
    {KS_KSCOPE_CODE, "kokkosp_ "},
    {KS_THREAD_CODE, "Kokkos::Impl::ThreadsInternal::driver Kokkos::Impl::ThreadsExec::driver "
                     "Kokkos::Impl::spinwait "
                     "Kokkos::Impl::host_thread_yield Kokkos::Impl::HostBarrier "},
    {KS_KOKKOS_CODE, "Kokkos:: desul:: _start __libc_start std::thread::_ std::__invoke "
                     "std::_Function_handler std::function:: "},
    {KS_LIBRARY_CODE, "std:: __gnu_cxx:: __cxa_ __cuda libcudart_static PMPI_ MPI_ "},
};

static ks_owner owner_by(const rule *rules, size_t count, const char *name) {
  for (const rule *one = rules; one < rules + count; one++)
    if (ks_starts_with_any(name, one->prefixes)) return one->owner;
  return KS_USER_CODE;
}

ks_owner ks_owner_of_module(const char *name) { return owner_by(modules, KS_COUNT(modules), name); }

ks_owner ks_owner_of_function(const char *name, const char *file) {
  ks_owner owner = owner_by(functions, KS_COUNT(functions), name);
  if (owner != KS_USER_CODE || !file) return owner;
  if (ks_starts_with(ks_path_name(file), "Kokkos_") || strstr(file, "/desul/atomics/"))
    return KS_KOKKOS_CODE;
  bool is_system = strstr(file, "/include/c++/") || strstr(file, "-gnu/bits/") ||
                   strstr(file, "-gnu/c++/") || strstr(file, "/include/bits/") ||
                   strstr(file, "/lib/gcc/") || strstr(file, "/lib/clang/");
  return is_system ? KS_LIBRARY_CODE : KS_USER_CODE;
}

bool ks_is_atomic_function(const char *name) {
  return ks_starts_with_any(name, "Kokkos::atomic_ desul::atomic_ desul::AtomicRef "
                                  "Kokkos::Impl::AtomicDataElement ");
}

bool ks_counts_references(const char *name) {
  return ks_starts_with(name, "Kokkos::Impl::SharedAllocationRecord") &&
         (ks_ends_with(name, "::increment") || ks_ends_with(name, "::decrement"));
}
