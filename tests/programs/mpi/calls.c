// MPI calls of every pattern, for two ranks and no Kokkos. Each argument names a step, which runs
// in a region of that name. Steps check what they receive, so a wrapper that harms a call is
// noticed.
#include "../steps.h"

#include <dlfcn.h>
#include <errno.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define EXPECT(condition) ((condition) ? (void)0 : fail(#condition))

static int rank, other, out[1000], in[1000];
static void *kscope;

static void fail(const char *condition) {
  fprintf(stderr, "rank %d: not true: %s\n", rank, condition);
  exit(3);
}

static void blocking(void) {
  for (int i = 0; i < 3; i++) {
    if (rank == 0) MPI_Send(out, 300, MPI_INT, 1, i, WORLD);
    if (rank == 1)
      MPI_Recv(in, 1000, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
  }
  EXPECT(rank == 0 || in[299] == 299);
  MPI_Status status;
  MPI_Sendrecv(out, 2, MPI_INT, other, 5, in, 2, MPI_INT, other, 5, WORLD, &status);
  EXPECT(status.MPI_SOURCE == other && status.MPI_TAG == 5 && in[1] == 1000 * other + 1);
  MPI_Sendrecv_replace(in, 3, MPI_INT, other, 6, other, 6, WORLD, MPI_STATUS_IGNORE);
  errno = EDOM;
  MPI_Ssend(out, 50, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  EXPECT(errno == EDOM);
}

static void requests(void) {
  MPI_Request pair[2];
  int index, is_done;
  MPI_Irecv(in, 500, MPI_INT, other, 1, WORLD, &pair[0]);
  MPI_Test(&pair[0], &is_done, MPI_STATUS_IGNORE);
  MPI_Testsome(1, pair, &is_done, &index, MPI_STATUSES_IGNORE);
  MPI_Iprobe(other, 9, WORLD, &is_done, MPI_STATUS_IGNORE);
  MPI_Barrier(WORLD);
  MPI_Issend(out, 100, MPI_INT, other, 1, WORLD, &pair[1]);
  MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);

  MPI_Irecv(in, 7, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, &pair[1]);
  MPI_Send(out, 7, MPI_INT, other, 2, WORLD);
  MPI_Waitany(2, pair, &index, MPI_STATUS_IGNORE);
  EXPECT(index == 1 && in[6] == 1000 * other + 6);

  MPI_Irecv(in, 1, MPI_INT, other, 3, WORLD, &pair[0]);
  MPI_Cancel(&pair[0]);
  MPI_Wait(&pair[0], MPI_STATUS_IGNORE);

  MPI_Message message;
  if (rank == 0) MPI_Send(out, 1, MPI_INT, 1, 4, WORLD);
  if (rank == 1) MPI_Mprobe(0, 4, WORLD, &message, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
}

static void persistent(void) {
  MPI_Request pair[2];
  MPI_Recv_init(in, 10, MPI_INT, other, 0, WORLD, &pair[0]);
  MPI_Send_init(out, 10, MPI_INT, other, 0, WORLD, &pair[1]);
  for (int i = 0; i < 4; i++) {
    MPI_Startall(2, pair);
    MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
  }
  MPI_Wait(&pair[0], MPI_STATUS_IGNORE); // which is not active
  MPI_Request_free(&pair[0]);
  MPI_Request_free(&pair[1]);
}

// An argument that the standard ignores is a null handle here.
static void collectives(void) {
  const int counts[] = {1, 3}, places[] = {0, 16}, own[] = {counts[rank], counts[rank]};
  const MPI_Datatype none = MPI_DATATYPE_NULL, types[] = {MPI_INT, MPI_DOUBLE};
  MPI_Bcast(in, 10, MPI_INT, 1, WORLD);
  MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, 0, WORLD);
  MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, WORLD);
  EXPECT(in[1] == 1002);
  MPI_Gather(rank ? out : MPI_IN_PLACE, 3, rank ? MPI_INT : none, in, 3, rank ? none : MPI_INT, 0,
             WORLD);
  MPI_Scatterv(out, rank ? NULL : counts, places, rank ? none : MPI_INT, in, counts[rank], MPI_INT,
               0, WORLD);
  MPI_Allgatherv(MPI_IN_PLACE, 99, none, in, counts, places, MPI_INT, WORLD);
  MPI_Alltoall(out, 6, MPI_INT, in, 6, MPI_INT, WORLD);
  MPI_Alltoallw(out, counts, places, types, in, own, (int[]){0, 64},
                (MPI_Datatype[]){types[rank], types[rank]}, WORLD);
  MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
  MPI_Request request;
  MPI_Iallreduce(MPI_IN_PLACE, in, 9, MPI_INT, MPI_MAX, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  MPI_Comm ring;
  MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){1}, 0, &ring);
  MPI_Neighbor_alltoall(out, 5, MPI_INT, in, 5, MPI_INT, ring);
  MPI_Comm_free(&ring);
}

// A freed handle comes back with another meaning, at the same call site.
static void handles(void) {
  for (int i = 0; i < 2; i++) {
    MPI_Comm comm;
    MPI_Datatype block;
    MPI_Comm_split(WORLD, 0, i ? -rank : rank, &comm);
    MPI_Type_contiguous(i ? 100 : 1, MPI_INT, &block);
    MPI_Type_commit(&block);
    int peer = i ? rank : other; // the other rank, both times
    MPI_Sendrecv(out, 1, block, peer, 0, in, 1, block, peer, 0, comm, MPI_STATUS_IGNORE);
    MPI_Type_free(&block);
    MPI_Comm_free(&comm);
  }
  MPI_Comm bridge;
  MPI_Intercomm_create(MPI_COMM_SELF, 0, WORLD, other, 0, &bridge);
  if (rank == 0) MPI_Send(out, 1, MPI_INT, 0, 0, bridge);
  if (rank == 1) MPI_Recv(in, 1, MPI_INT, 0, 0, bridge, MPI_STATUS_IGNORE);
  MPI_Gather(out, 2, rank ? MPI_INT : MPI_DATATYPE_NULL, in, 2, MPI_INT, rank ? 0 : MPI_ROOT,
             bridge);
  MPI_Comm_free(&bridge);
}

static void windows(void) {
  MPI_Win window;
  int *shared;
  MPI_Win_allocate(400, sizeof(int), MPI_INFO_NULL, WORLD, &shared, &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 8, MPI_INT, other, 0, 8, MPI_INT, window);
  MPI_Win_fence(0, window);
  EXPECT(shared[7] == 1000 * other + 7);
  MPI_Get(in, 8, MPI_INT, other, 0, 8, MPI_INT, window);
  MPI_Fetch_and_op(out, in + 50, MPI_INT, other, 50, MPI_SUM, window);
  MPI_Get_accumulate(NULL, 0, MPI_INT, in + 60, 1, MPI_INT, other, 1, 1, MPI_INT, MPI_NO_OP,
                     window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

static void files(void) {
  MPI_File file;
  MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
  MPI_File_write_at_all(file, 20 * (MPI_Offset)rank, out, 20, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_read_at(file, 20 * (MPI_Offset)rank, in, 20, MPI_INT, MPI_STATUS_IGNORE);
  EXPECT(in[19] == out[19]);
  MPI_File_close(&file);
}

static void large_counts(void) {
#if MPI_VERSION >= 4
  MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, (MPI_Count[]){1, 2}, (MPI_Aint[]){0, 1}, MPI_INT,
                   WORLD);
#else
  MPI_Allgatherv(out, rank + 1, MPI_INT, in, (int[]){1, 2}, (int[]){0, 1}, MPI_INT, WORLD);
#endif
}

static jmp_buf escape;
static void leave_call(MPI_Comm *comm, int *code, ...) { longjmp(escape, 1); }

// Then a handler leaves a call as an exception would. Not every MPI can go on with threads after
// it.
static void errors(void) {
  MPI_Comm comm;
  MPI_Comm_dup(WORLD, &comm);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  EXPECT(MPI_Send(out, 1, MPI_INT, 7, 0, comm) != MPI_SUCCESS);
  EXPECT(MPI_Send(out, 1, MPI_DATATYPE_NULL, other, 0, comm) != MPI_SUCCESS);
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(leave_call, &handler);
  MPI_Comm_set_errhandler(comm, handler);
  if (!setjmp(escape)) MPI_Send(out, 1, MPI_INT, 7, 0, comm);
  MPI_Barrier(WORLD);
}

// Kokkos announces a View by the address of its header.
static void views(void) {
  typedef struct {
    char name[64];
  } space;
  void (*allocate)(space, const char *, void *, uint64_t) = dlsym(kscope, "kokkosp_allocate_data");
  __typeof__(allocate) release = dlsym(kscope, "kokkosp_deallocate_data");
  static char memory[2][128 + 100];
  allocate((space){"Host"}, "u", memory[0], 100);
  allocate((space){"CudaUVM"}, "v", memory[1], 100);
  for (int round = 0; round < 3; round++) {
    char *buffers[] = {memory[0] + 128 + 99, memory[1] + 128, (char *)in};
    for (int i = 0; i < 3; i++) MPI_Bcast(buffers[i], i + 1, MPI_BYTE, 0, WORLD);
    if (round != 1) continue;
    release((space){"Host"}, "u", memory[0], 100);
    allocate((space){"Host"}, "w", memory[0], 100);
  }
}

static void *talk_to_self(void *number) {
  int tag = (int)(intptr_t)number, received;
  for (int i = 0; i < 2000; i++)
    MPI_Sendrecv(&i, 1, MPI_INT, rank, tag, &received, 1, MPI_INT, rank, tag, WORLD,
                 MPI_STATUS_IGNORE);
  return NULL;
}

static void threads(void) {
  pthread_t all[4];
  for (intptr_t i = 0; i < 4; i++) pthread_create(&all[i], NULL, talk_to_self, (void *)i);
  for (int i = 0; i < 4; i++) pthread_join(all[i], NULL);
}

// Rank 1 waits for a message that rank 0 never sends. Rank 0 dies once the file "end" is there.
static void stuck(void) {
  MPI_Request request;
  if (rank == 1) MPI_Irecv(in, 1, MPI_INT, 0, 0, WORLD, &request);
  if (rank == 1) MPI_Wait(&request, MPI_STATUS_IGNORE);
  for (int i = 0; i < 6000 && access("end", F_OK) != 0; i++) usleep(10000);
  raise(SIGKILL);
}

int main(int argc, char **argv) {
  static const named_step steps[] = {{"blocking", blocking},     {"requests", requests},
                                     {"persistent", persistent}, {"collectives", collectives},
                                     {"handles", handles},       {"windows", windows},
                                     {"files", files},           {"large-counts", large_counts},
                                     {"errors", errors},         {"views", views},
                                     {"threads", threads},       {"stuck", stuck}};
  int level = strcmp(argv[1], "threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, given;
  MPI_Init_thread(&argc, &argv, level, &given);
  EXPECT(given >= level);
  MPI_Comm_rank(WORLD, &rank);
  other = 1 - rank;
  for (int i = 0; i < 1000; i++) out[i] = 1000 * rank + i;
  kscope = dlopen("libkscope.so", RTLD_NOW | RTLD_NOLOAD);
  void (*push)(const char *) = kscope ? dlsym(kscope, "kokkosp_push_profile_region") : NULL;
  void (*pop)(void) = kscope ? dlsym(kscope, "kokkosp_pop_profile_region") : NULL;
  for (int i = 1; i < argc; i++) {
    if (push) push(argv[i]);
    STEP_NAMED(steps, argv[i])();
    if (pop) pop();
  }
  return MPI_Finalize();
}
