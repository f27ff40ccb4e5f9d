! The same calls through each of Fortran's three bindings.
#define CALLS \
  call MPI_Irecv(in, 4, MPI_INTEGER, other, 0, MPI_COMM_WORLD, request, e); \
  call MPI_Send(out, 4, MPI_INTEGER, other, 0, MPI_COMM_WORLD, e); \
  call MPI_Wait(request, MPI_STATUS_IGNORE, e); \
  call MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, e); \
  call MPI_Barrier(MPI_COMM_WORLD, e); \
  if (in(1) /= 6) stop 3

subroutine with_header(other)
  implicit none
  include 'mpif.h'
  integer :: other, request, e, in(4), out(4) = 3
  CALLS
end subroutine

subroutine with_module(other)
  use mpi
  implicit none
  integer :: other, request, e, in(4), out(4) = 3
  CALLS
end subroutine

program bindings
  use mpi_f08
  implicit none
  integer :: rank, other, e, in(4), out(4) = 3
  type(MPI_Request) :: request
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  other = 1 - rank
  CALLS
  call with_header(other)
  call with_module(other)
  call MPI_Finalize()
end program
