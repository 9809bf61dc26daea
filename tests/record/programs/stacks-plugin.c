/* Built with two values of SIZE, which change the frame and move no instruction. */
#ifndef SIZE
#define SIZE 200
#endif

void call_back (void (*function) (int), int argument);

void
call_back (void (*function) (int), int argument)
{
  char room[SIZE];

#line SIZE
  function (argument);
  __asm__ volatile("" : : "r"(room) : "memory");
}
