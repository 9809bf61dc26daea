/* Notes how a script ends, if not by coming to its last line: by an exception that nobody caught,
 * or by sys.exit. Either way mpi4py then calls MPI_Finalize, as if all were well. */
#pragma once

#include "clew-python-api.h"

/* For the thread that has initialised MPI, without the recorder's lock. */
void clew_python_exits_start (void);

/* Returns: (transfer none) (nullable): the traceback of the exception that @thread is dying of. */
PyObject *clew_python_exits_get_traceback (const PyThreadState *thread);
