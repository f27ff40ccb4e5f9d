#include "job/mpi.h"

#include "base/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREAD_MULTIPLE = 3, LONGEST_VERSION = 8192 };

// The profiling names keep kscope's messages out of other tools' results.
#define BIND(mpi, name) (*(void **)&(mpi)->name = ks_program_symbol("PMPI_" #name))

static bool find_open_mpi(ks_mpi *mpi) {
  mpi->world = (uintptr_t)ks_program_symbol("ompi_mpi_comm_world");
  mpi->self = (uintptr_t)ks_program_symbol("ompi_mpi_comm_self");
  mpi->byte = (uintptr_t)ks_program_symbol("ompi_mpi_byte");
  mpi->errors_return = (uintptr_t)ks_program_symbol("ompi_mpi_errors_return");
  return mpi->world && mpi->self && mpi->byte && mpi->errors_return;
}

// MPI 5's standard ABI has other handles, whichever library implements it.
static bool has_standard_abi(void) {
  int (*get_abi)(int *, int *) = ks_program_symbol("PMPI_Abi_get_version");
  int major = -1, minor;
  return get_abi && get_abi(&major, &minor) == 0 && major > 0;
}

static void read_version(ks_mpi *mpi) {
  int (*get_version)(char *, int *) = ks_program_symbol("PMPI_Get_library_version");
  char *text = get_version ? calloc(LONGEST_VERSION + 1, 1) : NULL;
  int length;
  if (text && get_version(text, &length) == 0) {
    for (char *tab; (tab = strchr(text, '\t'));) *tab = ' ';
    snprintf(mpi->version, sizeof mpi->version, "%.*s", (int)strcspn(text, ",\n"), text);
  }
  free(text);
}

static bool find_mpich(ks_mpi *mpi) {
  bool known = strstr(mpi->version, "MPICH") || strstr(mpi->version, "MVAPICH") ||
               strstr(mpi->version, "Intel(R) MPI");
  mpi->world = 0x44000000;
  mpi->self = 0x44000001;
  mpi->byte = 0x4c00010d;
  mpi->errors_return = 0x54000001;
  return known;
}

bool ks_mpi_find(ks_mpi *mpi) {
  bool bound = BIND(mpi, Initialized) && BIND(mpi, Finalized) && BIND(mpi, Is_thread_main) &&
               BIND(mpi, Query_thread) && BIND(mpi, Comm_rank) && BIND(mpi, Comm_size) &&
               BIND(mpi, Comm_create_keyval) && BIND(mpi, Comm_set_attr) && BIND(mpi, Comm_idup) &&
               BIND(mpi, Comm_set_errhandler) && BIND(mpi, Comm_free) && BIND(mpi, Isend) &&
               BIND(mpi, Irecv) && BIND(mpi, Test) && BIND(mpi, Cancel) && BIND(mpi, Request_free);
  if (bound) read_version(mpi);
  return bound && !has_standard_abi() && (find_open_mpi(mpi) || find_mpich(mpi));
}

bool ks_mpi_is_usable(const ks_mpi *mpi) {
  int started = 0, finished = 0, is_main = 0, level = 0;
  mpi->Initialized(&started);
  mpi->Finalized(&finished);
  if (!started || finished) return false;
  mpi->Is_thread_main(&is_main);
  mpi->Query_thread(&level);
  return is_main || level == THREAD_MULTIPLE;
}

static int copy_nothing(ks_mpi_handle communicator, int key, void *state, void *value, void *copy,
                        int *is_copied) {
  *is_copied = 0;
  return 0;
}

bool ks_mpi_on_finalize(const ks_mpi *mpi, ks_mpi_delete_function *callback) {
  int key;
  return mpi->Comm_create_keyval(copy_nothing, callback, &key, NULL) == 0 &&
         mpi->Comm_set_attr(mpi->self, key, NULL) == 0;
}
