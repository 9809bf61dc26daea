! A Fortran job for the agent to look into.
module state
  implicit none
  integer :: steps = 12
  real(8) :: field(2:4) = [1.5d0, 2.5d0, 3.5d0]
end module

program patient
  use mpi
  use state
  implicit none
  integer :: error

  call MPI_Init(error)
  call advance(7)
  print '(i0)', steps
  call MPI_Finalize(error)
contains
  subroutine advance(stage)
    integer, intent(in) :: stage
    call MPI_Bcast(field, 3, MPI_DOUBLE_PRECISION, stage - 7, MPI_COMM_WORLD, error)
  end subroutine
end program
