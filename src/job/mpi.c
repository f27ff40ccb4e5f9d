#include "job/mpi.h"

#include "base/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_VERSION = 8192 };

#define BIND KS_MPI_BIND

// Its handles are addresses, which are filled in at run time.
static const ks_mpi_abi open_mpi = {.handle_mask = UINTPTR_MAX,
                                    .in_place = 1,
                                    .status_ignore = 0,
                                    .any_source = -1,
                                    .any_tag = -1,
                                    .proc_null = -2,
                                    .root = -4,
                                    .thread_multiple = 3,
                                    .cartesian = 1,
                                    .graph = 2,
                                    .status_size = 24,
                                    .status_source = 0};

static const ks_mpi_abi mpich = {.world = 0x44000000,
                                 .self = 0x44000001,
                                 .byte = 0x4c00010d,
                                 .errors_return = 0x54000001,
                                 .no_op = 0x5800000e,
                                 .handle_mask = UINT32_MAX,
                                 .in_place = UINTPTR_MAX,
                                 .status_ignore = 1,
                                 .any_source = -2,
                                 .any_tag = -1,
                                 .proc_null = -1,
                                 .root = -3,
                                 .thread_multiple = 3,
                                 .cartesian = 2,
                                 .graph = 1,
                                 .status_size = 20,
                                 .status_source = 8};

static const ks_mpi_abi standard = {.world = 0x101,
                                    .self = 0x102,
                                    .byte = 0x247,
                                    .errors_return = 0x143,
                                    .no_op = 0x3d,
                                    .handle_mask = UINTPTR_MAX,
                                    .in_place = 1,
                                    .status_ignore = 0,
                                    .any_source = -1,
                                    .any_tag = -2,
                                    .proc_null = -3,
                                    .root = -4,
                                    .thread_multiple = 4096,
                                    .cartesian = 211,
                                    .graph = 212,
                                    .status_size = 32,
                                    .status_source = 0};

static _Atomic(void *) local_library;

void ks_mpi_search_also(void *library) { KS_SET(local_library, library); }

// The program's copy of an object such as ompi_mpi_comm_world is the one in use, and so comes
// first.
void *ks_mpi_symbol(const char *name) {
  void *found = ks_program_symbol(name), *library = KS_GET(local_library);
  return found || !library ? found : ks_library_symbol((ks_library){library}, name);
}

static bool find_open_mpi(ks_mpi_abi *abi) {
  *abi = open_mpi;
  abi->world = (uintptr_t)ks_mpi_symbol("ompi_mpi_comm_world");
  abi->self = (uintptr_t)ks_mpi_symbol("ompi_mpi_comm_self");
  abi->byte = (uintptr_t)ks_mpi_symbol("ompi_mpi_byte");
  abi->errors_return = (uintptr_t)ks_mpi_symbol("ompi_mpi_errors_return");
  abi->no_op = (uintptr_t)ks_mpi_symbol("ompi_mpi_op_no_op");
  return abi->world && abi->self && abi->byte && abi->errors_return;
}

// Zero or less for a library with an ABI of its own.
static int standard_abi_version(void) {
  int (*get_abi)(int *, int *) = ks_mpi_symbol("PMPI_Abi_get_version");
  int major = 0, minor;
  return get_abi && get_abi(&major, &minor) == 0 ? major : 0;
}

static void read_version(ks_mpi *mpi) {
  int (*get_version)(char *, int *) = ks_mpi_symbol("PMPI_Get_library_version");
  char *text = get_version ? calloc(LONGEST_VERSION + 1, 1) : NULL;
  int length;
  if (text && get_version(text, &length) == 0) {
    for (char *tab; (tab = strchr(text, '\t'));) *tab = ' ';
    snprintf(mpi->version, sizeof mpi->version, "%.*s", (int)strcspn(text, ",\n"), text);
  }
  free(text);
}

static bool find_abi(ks_mpi *mpi) {
  int version = standard_abi_version();
  if (version <= 0 && find_open_mpi(&mpi->abi)) return true;
  mpi->abi = version > 0 ? standard : mpich;
  if (version > 0) return version == 1;
  return strstr(mpi->version, "MPICH") || strstr(mpi->version, "MVAPICH") ||
         strstr(mpi->version, "Intel(R) MPI");
}

bool ks_mpi_find(ks_mpi *mpi) {
  bool bound = BIND(mpi, Initialized) && BIND(mpi, Finalized) && BIND(mpi, Is_thread_main) &&
               BIND(mpi, Query_thread) && BIND(mpi, Comm_rank) && BIND(mpi, Comm_size) &&
               BIND(mpi, Comm_create_keyval) && BIND(mpi, Comm_set_attr) && BIND(mpi, Comm_idup) &&
               BIND(mpi, Comm_set_errhandler) && BIND(mpi, Comm_free) && BIND(mpi, Isend) &&
               BIND(mpi, Irecv) && BIND(mpi, Test) && BIND(mpi, Cancel) && BIND(mpi, Request_free);
  if (bound) read_version(mpi);
  return bound && find_abi(mpi);
}

bool ks_mpi_is_usable(const ks_mpi *mpi) {
  int started = 0, finished = 0, is_main = 0, level = 0;
  mpi->Initialized(&started);
  mpi->Finalized(&finished);
  if (!started || finished) return false;
  mpi->Is_thread_main(&is_main);
  mpi->Query_thread(&level);
  return is_main || level == mpi->abi.thread_multiple;
}

static int copy_nothing(ks_mpi_handle communicator, int key, void *state, void *value, void *copy,
                        int *is_copied) {
  *is_copied = 0;
  return 0;
}

bool ks_mpi_on_finalize(const ks_mpi *mpi, ks_mpi_delete_function *callback) {
  int key;
  return mpi->Comm_create_keyval(copy_nothing, callback, &key, NULL) == 0 &&
         mpi->Comm_set_attr(mpi->abi.self, key, NULL) == 0;
}
