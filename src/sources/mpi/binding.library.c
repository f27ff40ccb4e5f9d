// This library is preloaded into every process under the launcher. Until MPI runs it loads nothing
// and says nothing, and it hides its wrappers from a program that only looks for MPI.
#include "sources/mpi/binding.h"

#include "base/bindings.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { ERROR_OTHER = 16 }; // MPI_ERR_OTHER, but in the MPICH family MPI_ERR_INTERN

_Atomic(const ks_mpi_core *) ks_mpi_joined;
static _Atomic int inits_under_way;
static _Atomic bool is_settled; // whether to record

// AddressSanitizer asks for these. It would exit on finding a library in front of its own, which
// matters only if that one replaces the C library's functions.
KS_EXPORT const char *__asan_default_options(void) { // NOLINT: the sanitizer's name
  return "verify_asan_link_order=0";
}

static struct link_map *object_at(const void *address) {
  Dl_info found;
  struct link_map *object;
  return dladdr1(address, &found, (void **)&object, RTLD_DL_LINKMAP) ? object : NULL;
}

static struct link_map *own_object(void) { return object_at(&is_settled); }

// A library in which something is found stays open, so that the address stays good.
static void *symbol_near(const struct link_map *object, const char *name) {
  void *library =
      object && *object->l_name ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  void *found = library ? dlsym(library, name) : NULL;
  if (found && object_at(found) == own_object()) found = NULL;
  if (library && !found) dlclose(library);
  return found;
}

// RTLD_NEXT does not see what a module such as mpi4py has opened for itself.
static void *symbol_for(const struct link_map *user, const char *name) {
  void *found = dlsym(RTLD_NEXT, name);
  if (!found) found = symbol_near(user, name);
  dlerror();
  return found;
}

// After a tail call, the caller's address is not in the module that uses MPI.
static void *symbol_anywhere(const void *caller, const char *name) {
  void *found = symbol_for(object_at(caller), name);
  for (const struct link_map *object = own_object(); object && !found; object = object->l_next)
    found = symbol_near(object, name);
  dlerror();
  return found;
}

static uintptr_t to_nothing_if_absent(const struct link_map *object, const ElfW(Sym) * symbol,
                                      const char *name, uintptr_t bound) {
  bool is_probe = ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
                  strncmp(name + (*name == 'P'), "MPI_", strlen("MPI_")) == 0;
  return is_probe && object_at((void *)bound) == own_object() && !symbol_for(object, name) ? 0
                                                                                           : bound;
}

// A weak reference to a function that no MPI has must be null, as it is without this library.
__attribute__((constructor)) static void clear_weak_references(void) {
  int program_errno = errno;
  const struct link_map *object = own_object();
  while (object && object->l_prev) object = object->l_prev;
  for (; object; object = object->l_next) ks_rebind(object, to_nothing_if_absent);
  errno = program_errno;
}

static const ks_mpi_core *open_core(void) {
  const char *own = own_object()->l_name, *slash = strrchr(own, '/');
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*slibkscope.so", slash ? (int)(slash + 1 - own) : 0, own);
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  const void *(*attach)(const char *, size_t) = library ? dlsym(library, "kscope_attach") : NULL;
  const ks_mpi_core *core = attach ? attach("mpi", sizeof *core) : NULL;
  return core && core->function_count == KS_MPI_FUNCTION_COUNT ? core : NULL;
}

// Another tool may define PMPI_Init, but hardly this one.
static void *open_mpi_library(const void *caller) {
  const struct link_map *object = object_at(symbol_anywhere(caller, "PMPI_Comm_rank"));
  return object ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void settle(const void *caller) {
  if (atomic_exchange(&is_settled, true)) return;
  clear_weak_references(); // of the modules that were opened since the start
  const ks_mpi_core *core = open_core();
  if (core && core->join(open_mpi_library(caller))) KS_PUBLISH(ks_mpi_joined, core);
  dlerror();
}

// A tool in front of this library may have started MPI through dlsym, unseen.
static void settle_if_running(const void *caller) {
  if (KS_GET(is_settled) || KS_GET(inits_under_way)) return;
  int (*initialized)(int *) = symbol_anywhere(caller, "PMPI_Initialized");
  int is_running = 0;
  if (initialized && initialized(&is_running) == 0 && is_running) settle(caller);
}

static int fail(void) { return ERROR_OTHER; }

void *ks_mpi_find_next(_Atomic(void *) *kept, const char *name, const void *caller) {
  int program_errno = errno;
  void *next = symbol_anywhere(caller, name);
  KS_SET(*kept, next);
  if (next) settle_if_running(caller);
  if (!next) clear_weak_references();
  errno = program_errno;
  return next ? next : (void *)fail;
}

void ks_mpi_init_begins(void) { inits_under_way++; }

void ks_mpi_init_ends(int result, const void *caller) {
  int program_errno = errno;
  if (--inits_under_way == 0 && result == 0) settle(caller);
  errno = program_errno;
}

void ks_mpi_finalize_begins(void) {
  KS_SET(is_settled, true);
  KS_SET(ks_mpi_joined, NULL);
}
