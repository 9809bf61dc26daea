! Two ranks, under each of Fortran's bindings: -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08.
module solver
#if defined(USE_MPI_F08)
  use mpi_f08
#define COMM type(MPI_Comm)
#define REQUEST type(MPI_Request)
#elif defined(USE_MPI)
  use mpi
#endif
#ifndef COMM
#define COMM integer
#define REQUEST integer
#endif
  implicit none
#if defined(MPIF_H)
  include 'mpif.h'
#endif
contains
  subroutine exchange(rank)
    integer :: rank, error, which
    integer, volatile :: got(4), sent(4)
    COMM :: reversed
    REQUEST :: requests(2)

    sent = rank + 1
    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error) ! split
    call MPI_Comm_set_name(reversed, 'reversed', error)
    call MPI_Irecv(got, 4, MPI_INTEGER, MPI_ANY_SOURCE, 3, reversed, requests(2), error)
    call MPI_Isend(sent, 2, MPI_INTEGER, rank, 3, reversed, requests(1), error) ! send
    call MPI_Waitany(1, requests(2:2), which, MPI_STATUS_IGNORE, error) ! wait
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Allreduce(MPI_IN_PLACE, got, 1, MPI_INTEGER, MPI_SUM, reversed, error) ! sum
    if (rank == 0) print '(a, i0)', 'sum ', got(1)
  end subroutine
end module

program bindings
  use solver
  implicit none
  integer :: rank, error
  double precision :: start

  call MPI_Init(error)
  start = MPI_Wtime()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call exchange(rank)
  if (MPI_Wtime() < start) stop 1
  call MPI_Finalize(error)
end program
