// The program's own MPI library, found at run time. The MPICH family's handles are integers, and
// those of Open MPI and of MPI 5's standard ABI are pointers. Either fits the register or the
// zeroed word that a ks_mpi_handle is.
#pragma once

#include "base/compiler.h"

typedef uintptr_t ks_mpi_handle;
typedef int ks_mpi_copy_function(ks_mpi_handle, int, void *, void *, void *, int *);
typedef int ks_mpi_delete_function(ks_mpi_handle, int, void *, void *);

// The constants and layouts in which the families differ.
typedef struct {
  ks_mpi_handle world, self, byte, errors_return, no_op;
  ks_mpi_handle handle_mask; // the bits of a word that a handle fills
  uintptr_t in_place, status_ignore;
  int any_source, any_tag, proc_null, root, thread_multiple, cartesian, graph;
  size_t status_size, status_source; // in bytes; the tag follows the source
} ks_mpi_abi;

typedef struct {
  char version[80]; // the start of the library's own words
  ks_mpi_abi abi;
  int (*Initialized)(int *);
  int (*Finalized)(int *);
  int (*Is_thread_main)(int *);
  int (*Query_thread)(int *);
  int (*Comm_rank)(ks_mpi_handle, int *);
  int (*Comm_size)(ks_mpi_handle, int *);
  int (*Comm_create_keyval)(ks_mpi_copy_function *, ks_mpi_delete_function *, int *, void *);
  int (*Comm_set_attr)(ks_mpi_handle, int, void *);
  int (*Comm_idup)(ks_mpi_handle, ks_mpi_handle *, ks_mpi_handle *);
  int (*Comm_set_errhandler)(ks_mpi_handle, ks_mpi_handle);
  int (*Comm_free)(ks_mpi_handle *);
  int (*Isend)(const void *, int, ks_mpi_handle, int, int, ks_mpi_handle, ks_mpi_handle *);
  int (*Irecv)(void *, int, ks_mpi_handle, int, int, ks_mpi_handle, ks_mpi_handle *);
  int (*Test)(ks_mpi_handle *, int *, void *);
  int (*Cancel)(ks_mpi_handle *);
  int (*Request_free)(ks_mpi_handle *);
} ks_mpi;

// Names a library to search after the global ones, as Python's modules keep their MPI to
// themselves.
void ks_mpi_search_also(void *library);
// PMPI_`name`, or NULL. The profiling names keep kscope's calls out of other tools' results.
#define KS_MPI_BIND(functions, name) (*(void **)&(functions)->name = ks_mpi_symbol("PMPI_" #name))
void *ks_mpi_symbol(const char *name);

// False if no MPI of a known family is loaded.
bool ks_mpi_find(ks_mpi *mpi);
// Whether MPI is running and this thread may call it.
bool ks_mpi_is_usable(const ks_mpi *mpi);
// Has `callback` run at the start of MPI_Finalize, while MPI still works.
bool ks_mpi_on_finalize(const ks_mpi *mpi, ks_mpi_delete_function *callback);
