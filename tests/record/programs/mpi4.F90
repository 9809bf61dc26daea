! Calls of MPI 4 on two ranks, in a session: -DMPIF_H, -DUSE_MPI or -DUSE_MPI_F08.
program mpi4
#if defined(USE_MPI_F08)
  use mpi_f08
#define HANDLE(kind) type(kind)
#else
#if defined(USE_MPI)
  use mpi
#endif
#define HANDLE(kind) integer
#endif
  implicit none
#if defined(MPIF_H)
  include 'mpif.h'
#endif
  HANDLE(MPI_Session) :: session
  HANDLE(MPI_Group) :: group
  HANDLE(MPI_Comm) :: comm
  HANDLE(MPI_Request) :: request
  integer(kind=MPI_COUNT_KIND) :: one = 1
  integer, volatile :: got(2), sent(2)
  integer :: rank, peer, error

  call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session, error)
  call MPI_Group_from_session_pset(session, 'mpi://WORLD', group, error)
  call MPI_Comm_create_from_group(group, 'all', MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, comm, error)
  call MPI_Comm_rank(comm, rank, error)
  peer = 1 - rank
  sent = rank + 1

  call MPI_Isendrecv(sent, 2, MPI_INTEGER, peer, 3, got, 2, MPI_INTEGER, peer, 3, comm, request, error) ! exchange
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)

  call MPI_Allreduce_init(MPI_IN_PLACE, got, 1, MPI_INTEGER, MPI_SUM, comm, MPI_INFO_NULL, request, error) ! prepare
  call MPI_Start(request, error)
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Request_free(request, error)
  if (rank == 0) print '(a, i0)', 'sum ', got(1)

  ! Open MPI's partitioned transfers need it.
  call MPI_Init(error)
#ifdef PARTITIONED
  if (rank == 0) then
    call MPI_Psend_init(sent, 2, one, MPI_INTEGER, 1, 4, comm, MPI_INFO_NULL, request, error)
    call MPI_Start(request, error)
    call MPI_Pready(1, request, error)
    call MPI_Pready(0, request, error)
  else
    call MPI_Precv_init(got, 2, one, MPI_INTEGER, 0, 4, comm, MPI_INFO_NULL, request, error)
    call MPI_Start(request, error)
  end if
  call MPI_Wait(request, MPI_STATUS_IGNORE, error)
  call MPI_Request_free(request, error)
#endif

#ifdef LARGE
  call MPI_Allreduce(sent, got, one, MPI_INTEGER, MPI_MAX, comm, error) ! large
#endif
  call MPI_Finalize(error)
  call MPI_Comm_free(comm, error)
  call MPI_Group_free(group, error)
  call MPI_Session_finalize(session, error)
end program
