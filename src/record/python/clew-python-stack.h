/* Reads a thread's Python frames. Nothing here takes the GIL or allocates, and all but the start is
 * safe in a signal handler. */
#pragma once

#include "clew-python-api.h"
#include "clew-record.h"

#include <limits.h>

/* Of a deeper stack, the innermost frames are kept. */
#define CLEW_MAX_PYTHON_STACK 256

#define CLEW_MAX_PYTHON_NAME 256

typedef struct
{
  PyObject *code;
  int offset;       /* of its current instruction, in bytes */
  PyObject *module; /* nullable; the path of the Cython module that put it into a traceback */
} ClewPythonFrame;

/* The innermost frame comes first. */
typedef struct
{
  size_t depth;
  ClewPythonFrame frames[CLEW_MAX_PYTHON_STACK];
} ClewPythonStack;

typedef struct
{
  int line;
  char function[CLEW_MAX_PYTHON_NAME];
  char file[PATH_MAX]; /* absolute, or like "<string>"; or as Cython names it, in .module */
  char module[PATH_MAX];
} ClewPythonPlace;

/* The most that clew_python_place_add adds to a record. */
#define CLEW_PYTHON_PLACE_WORDS (sizeof (ClewPythonPlace) / sizeof (ClewWord) + 8)

typedef struct
{
  uintptr_t start;
  uintptr_t end; /* 0 if the rank has no Python whose frames can be read */
} ClewPythonInterpreter;

/* Where the interpreter's machine code lies. */
extern ClewPythonInterpreter clew_python_interpreter;

/* Looks for an interpreter in this process. Returns: whether its frames can be read. */
bool clew_python_stack_start (void);

static inline bool
clew_python_is_interpreter (const void *address)
{
  return (uintptr_t) address >= clew_python_interpreter.start
         && (uintptr_t) address < clew_python_interpreter.end;
}

/* Returns: whether @address is in the function that runs Python's frames. */
bool clew_python_is_evaluator (const void *address);

/* Returns: (nullable): the calling thread as Python knows it, until Python shuts down. */
static inline PyThreadState *
clew_python_this_thread (void)
{
  if (__builtin_expect (clew_python_interpreter.end == 0, true) || !clew_py.Py_IsInitialized ())
    return NULL;
  return clew_py.PyGILState_GetThisThreadState ();
}

/* @thread must be the calling one, in a function that Python has called. */
void clew_python_stack_read (PyThreadState *thread, ClewPythonStack *stack);

/* Fills @place. Returns: false for a frame that Python has put in for its own ends. */
bool clew_python_frame_locate (ClewPythonFrame frame, ClewPythonPlace *place);

/* What a visit needs, which is too much for the stack of a signal handler. */
typedef struct
{
  ClewPythonStack stack;
  ClewPythonPlace place;
} ClewPythonRoom;

/* Returns: whether to go on. */
typedef bool (*ClewPythonVisitor) (const ClewPythonPlace *place, void *data);

/* Shows @visit the frames of @thread (nullable), from the innermost on. The thread may have been
 * interrupted anywhere, or be running: a fault only ends the visit. */
void clew_python_visit_stack (PyThreadState *thread, ClewPythonRoom *room, ClewPythonVisitor visit,
                              void *data);

/* Makes @stack pass for that of the calling thread, until this is called with NULL. */
void clew_python_stack_pretend (const ClewPythonStack *stack);

/* Adds a PYTHON_SITE item. */
void clew_python_place_add (const ClewPythonPlace *place, uint32_t caller, ClewRecord *record);
