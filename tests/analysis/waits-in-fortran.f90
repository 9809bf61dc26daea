! Rank 1 takes tag 2, 3 and 1. The argument says which of its first two sends rank 0 waits for first.
program waits_in_fortran
  use mpi
  implicit none
  integer :: rank, tag, first, error, requests(2), data(1) = 0
  character :: argument

  call get_command_argument(1, argument)
  read (argument, *) first
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  if (rank == 0) then
    do tag = 1, 2
      call MPI_Isend(data, 1, MPI_INTEGER, 1, tag, MPI_COMM_WORLD, requests(tag), error)
    end do
    call MPI_Wait(requests(first), MPI_STATUS_IGNORE, error)
    call MPI_Send(data, 1, MPI_INTEGER, 1, 3, MPI_COMM_WORLD, error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    if (any(requests /= MPI_REQUEST_NULL)) error stop
  else
    do tag = 1, 3
      call MPI_Recv(data, 1, MPI_INTEGER, 0, mod(tag, 3) + 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    end do
  end if
  call MPI_Finalize(error)
end program
