! Broadcasts the number 7 in a way that Clew does not record, or else in the plain way.
program gaps
#if defined(USE_MPI_F08)
  use mpi_f08
  implicit none
#elif defined(USE_MPI)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  character(len=16) :: way
  integer :: rank, error, value

  call get_command_argument(1, way)
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  value = 7 * (1 - rank)
  if (way == 'gaps') then
    call MPI_Share(value) ! new
    call PMPI_Barrier(MPI_COMM_WORLD, error) ! direct
  else
    call MPI_Bcast(value, 1, MPI_INTEGER, 0, MPI_COMM_WORLD, error) ! plain
  end if
  if (rank == 1) print '(i0)', value
  call MPI_Finalize(error)
end program

#ifdef LAYER
subroutine MPI_Init(error)
  integer :: error
  call PMPI_Init(error)
end subroutine

subroutine MPI_Bcast(buffer, count, type, root, comm, error)
  integer :: buffer, count, type, root, comm, error
  call PMPI_Bcast(buffer, count, type, root, comm, error)
  write (0, *) 'the layer saw a broadcast'
end subroutine

subroutine MPI_Finalize(error)
  integer :: error
  call PMPI_Finalize(error)
end subroutine
#endif
