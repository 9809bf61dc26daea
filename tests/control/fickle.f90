! Prints the order in which messages came, how often it polled for each, and when.
program fickle
  use mpi
  implicit none
  integer :: rank, ranks, ierror, i, polls, which, requests(8), status(MPI_STATUS_SIZE)
  integer, volatile :: values(8)
  logical :: done

  call MPI_Init(ierror)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierror)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierror)
  if (rank > 0) then
    call MPI_Send(rank, 1, MPI_INTEGER, 0, 1, MPI_COMM_WORLD, ierror)
  else
    do i = 1, ranks - 1
      call MPI_Irecv(values(i), 1, MPI_INTEGER, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, requests(i), ierror)
    end do
    do i = 1, ranks - 1
      polls = 0
      done = .false.
      do while (.not. done)
        call MPI_Testany(ranks - 1, requests, which, done, status, ierror)
        polls = polls + 1
      end do
      print *, which, values(which), polls, MPI_Wtime()
    end do
  end if
  call MPI_Finalize(ierror)
end program
