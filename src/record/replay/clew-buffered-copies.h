/* Copies of a program's data, which MPI delivers while the program goes on. They let a rank pass a
 * send whose receiver stops earlier. */
#pragma once

#include "clew-cores.h"

typedef struct _ClewBufferedCopy ClewBufferedCopy;

/* A copy of the world for the replay's own messages, which no receive of the program can take. */
extern MPI_Comm clew_buffered_copy_post;

/* Both are collective over the world. The second is for just before MPI ends. */
void clew_buffered_copies_start (void);
void clew_buffered_copies_finish (void);

/* Frees the buffered copies that have been delivered. */
void clew_buffered_copies_collect (void);

/* Waits until those that were sent on @comm have been, and frees them. */
void clew_buffered_copies_deliver (MPI_Comm comm);

/* Returns: (transfer full): a copy of the data. */
ClewBufferedCopy *clew_buffered_copy_new (const void *buffer, MPI_Count count, MPI_Datatype type);
void clew_buffered_copy_unref (ClewBufferedCopy *copy);

/* Starts to send @copy, which lives until that is done. */
void clew_buffered_copy_send (ClewBufferedCopy *copy, int dest, int tag, MPI_Comm comm);

/* Starts to send a copy of the data. */
void clew_buffered_copies_send_copy (const void *buffer, MPI_Count count, MPI_Datatype type,
                                     int dest, int tag, MPI_Comm comm);

/* Room for data in the layout of its type, as a reduction needs it. */
typedef struct
{
  void *memory; /* to free */
  void *buffer; /* for MPI */
} ClewScratch;

ClewScratch clew_scratch_new (MPI_Count count, MPI_Datatype type);

void clew_copy_data (const void *from, void *to, MPI_Count count, MPI_Datatype type);
