#include "sources/mpi/handles.h"

#include "record/layout.h"

#include <string.h>

ks_mpi_state ks_mpi_is = {.type_epoch = 1, .rank_epoch = 1};

static int world_size;
static struct {
  int (*Comm_rank)(ks_mpi_handle, int *);
  int (*Comm_size)(ks_mpi_handle, int *);
  int (*Comm_test_inter)(ks_mpi_handle, int *);
  int (*Comm_remote_size)(ks_mpi_handle, int *);
  int (*Comm_group)(ks_mpi_handle, ks_mpi_handle *);
  int (*Comm_remote_group)(ks_mpi_handle, ks_mpi_handle *);
  int (*Win_get_group)(ks_mpi_handle, ks_mpi_handle *);
  int (*Group_size)(ks_mpi_handle, int *);
  int (*Group_translate_ranks)(ks_mpi_handle, int, const int *, ks_mpi_handle, int *);
  int (*Group_free)(ks_mpi_handle *);
  int (*Type_size_x)(ks_mpi_handle, int64_t *);
  int (*Get_elements_x)(const void *, ks_mpi_handle, int64_t *);
  int (*Test_cancelled)(const void *, int *);
  int (*Topo_test)(ks_mpi_handle, int *);
  int (*Cartdim_get)(ks_mpi_handle, int *);
  int (*Graph_neighbors_count)(ks_mpi_handle, int, int *);
  int (*Dist_graph_neighbors_count)(ks_mpi_handle, int *, int *, int *);
} ask;

#define BIND(name) KS_MPI_BIND(&ask, name)

bool ks_mpi_handles_open(const ks_mpi *mpi) {
  int level;
  ks_mpi_is.abi = mpi->abi;
  bool is_good =
      BIND(Comm_rank) && BIND(Comm_size) && BIND(Comm_test_inter) && BIND(Comm_remote_size) &&
      BIND(Comm_group) && BIND(Comm_remote_group) && BIND(Win_get_group) && BIND(Group_size) &&
      BIND(Group_translate_ranks) && BIND(Group_free) && BIND(Type_size_x) &&
      BIND(Get_elements_x) && BIND(Test_cancelled) && BIND(Topo_test) && BIND(Cartdim_get) &&
      BIND(Graph_neighbors_count) && BIND(Dist_graph_neighbors_count) &&
      mpi->Query_thread(&level) == 0 && ask.Comm_rank(mpi->abi.world, &ks_mpi_is.rank) == 0 &&
      ask.Comm_size(mpi->abi.world, &world_size) == 0;
  ks_mpi_is.is_multithreaded = is_good && level == mpi->abi.thread_multiple;
  return is_good;
}

void ks_mpi_forget_types(void) { ks_mpi_is.type_epoch += 2; }
void ks_mpi_forget_ranks(void) { ks_mpi_is.rank_epoch += 2; }

uint64_t ks_mpi_type_size(ks_mpi_handle type) {
  int64_t size;
  return ask.Type_size_x(type, &size) == 0 && size > 0 ? (uint64_t)size : 0;
}

ks_mpi_group ks_mpi_group_of(ks_mpi_handle comm) {
  ks_mpi_group group = {0};
  int is_inter = 0;
  ask.Comm_rank(comm, &group.rank);
  ask.Comm_size(comm, &group.size);
  ask.Comm_test_inter(comm, &is_inter);
  group.is_inter = is_inter;
  group.peers = group.size;
  if (is_inter) ask.Comm_remote_size(comm, &group.peers);
  return group;
}

void ks_mpi_count_neighbors(ks_mpi_handle comm, int rank, int *sources, int *destinations) {
  int topology, unused;
  *sources = *destinations = 0;
  if (ask.Topo_test(comm, &topology) != 0) return;
  if (topology == ks_mpi_is.abi.cartesian) {
    ask.Cartdim_get(comm, sources);
    *destinations = *sources *= 2;
  } else if (topology == ks_mpi_is.abi.graph) {
    ask.Graph_neighbors_count(comm, rank, sources);
    *destinations = *sources;
  } else {
    ask.Dist_graph_neighbors_count(comm, sources, destinations, &unused);
  }
}

static bool get_peers(ks_mpi_handle handle, bool is_window, ks_mpi_handle *group) {
  if (is_window) return ask.Win_get_group(handle, group) == 0;
  int is_inter;
  return ask.Comm_test_inter(handle, &is_inter) == 0 &&
         (is_inter ? ask.Comm_remote_group : ask.Comm_group)(handle, group) == 0;
}

// A rank that is out of range is the program's error, and must be raised by its own call.
static int world_rank_of(ks_mpi_handle handle, bool is_window, int rank) {
  if (!is_window && handle == ks_mpi_is.abi.world) return rank;
  ks_mpi_handle group = 0, world = 0;
  int size, translated = -1;
  if (!get_peers(handle, is_window, &group)) return -1;
  if (ask.Group_size(group, &size) == 0 && rank < size &&
      ask.Comm_group(ks_mpi_is.abi.world, &world) == 0) {
    ask.Group_translate_ranks(group, 1, &rank, world, &translated);
    ask.Group_free(&world);
  }
  ask.Group_free(&group);
  return translated;
}

uint32_t ks_mpi_peer_mark(ks_mpi_handle handle, bool is_window, int rank) {
  if (rank < 0) return rank == ks_mpi_is.abi.any_source ? KS_ANY_PEER : KS_NO_PEER;
  rank = world_rank_of(handle, is_window, rank);
  return rank >= 0 && rank < world_size ? KS_FIRST_PEER + (uint32_t)rank : KS_NO_PEER;
}

ks_mpi_status ks_mpi_status_at(ks_word statuses, size_t index) {
  const char *status = (const char *)statuses + index * ks_mpi_is.abi.status_size;
  int source_and_tag[2], is_cancelled = 0;
  int64_t bytes = 0;
  memcpy(source_and_tag, status + ks_mpi_is.abi.status_source, sizeof source_and_tag);
  ask.Test_cancelled(status, &is_cancelled);
  ask.Get_elements_x(status, ks_mpi_is.abi.byte, &bytes);
  return (ks_mpi_status){source_and_tag[0], source_and_tag[1], (uint64_t)KS_MAX(bytes, 0),
                         is_cancelled};
}
