#include "clew-python-eval.h"

#include "clew-clock.h"
#include "clew-python-exits.h"
#include "clew-python-stack.h"

#include <dlfcn.h>
#include <string.h>

#define Py_file_input 257

/* Before it, a frame's `f_locals` is only a copy. */
#define LIVE_LOCALS_VERSION 13

static const char source[] = {
#include "clew-inspect.h"
  '\0'
};

/* Returns: (transfer full) (nullable): the function `answer` of clew-inspect.py. */
static PyObject *
load_answer (void)
{
  CLEW_PYTHON_OWNED PyObject *code = clew_py.Py_CompileString (source, "<clew>", Py_file_input);
  CLEW_PYTHON_OWNED PyObject *names =
      clew_py.Py_BuildValue ("{sO}", "__builtins__", clew_py.PyEval_GetBuiltins ());
  CLEW_PYTHON_OWNED PyObject *result =
      code != NULL && names != NULL ? clew_py.PyEval_EvalCode (code, names, names) : NULL;

  if (result == NULL)
    return NULL;
  return clew_py.Py_BuildValue ("O", clew_py.PyDict_GetItemString (names, "answer"));
}

static bool
is_alive (const PyThreadState *thread)
{
  PyThreadState *each = clew_py.PyInterpreterState_ThreadHead (clew_py.PyInterpreterState_Main ());

  while (each != NULL && each != thread)
    each = clew_py.PyThreadState_Next (each);
  return each != NULL;
}

static void
save_locals (PyObject *frame)
{
  void *address = dlsym (RTLD_DEFAULT, "PyFrame_LocalsToFast");
  void (*save) (PyObject * frame, int clears);

  memcpy (&save, &address, sizeof address);
  if (save != NULL)
    save (frame, false);
}

static PyObject *
or_none (PyObject *object)
{
  return object != NULL ? object : clew_py._Py_NoneStruct;
}

static clew_client_status
ask (const ClewPythonQuestion *question, ClewBuffer *texts, bool *has_value)
{
  /* First, since any Python code that runs here lets other threads run too. */
  CLEW_PYTHON_OWNED PyObject *start = clew_py.PyThreadState_GetFrame (question->thread);
  CLEW_PYTHON_OWNED PyObject *answer = load_answer ();
  CLEW_PYTHON_OWNED PyObject *result = NULL;
  PyObject *frame;
  PyObject *bytes;

  if (answer != NULL)
    result = clew_py.PyObject_CallFunction (
        answer, "iOOyyyy", question->operation, or_none (start),
        or_none (clew_python_exits_get_traceback (question->thread)), question->file,
        question->function, question->subject, question->value);
  if (result == NULL)
    return CLEW_CLIENT_UNSUPPORTED;
  frame = clew_py.PyTuple_GetItem (result, 0);
  bytes = clew_py.PyTuple_GetItem (result, 1);
  *has_value = frame != clew_py._Py_NoneStruct;
  if (*has_value && question->operation == CLEW_PYTHON_WRITE
      && clew_py.minor_version < LIVE_LOCALS_VERSION)
    save_locals (frame);
  clew_buffer_add (texts, clew_py.PyBytes_AsString (bytes), clew_py.PyBytes_Size (bytes));
  return CLEW_CLIENT_OK;
}

clew_client_status
clew_python_evaluate (const ClewPythonQuestion *question, ClewBuffer *texts, bool *has_value)
{
  bool has_gil = clew_py.head_size == 2 * sizeof (void *);
  clew_client_status status = CLEW_CLIENT_OK;
  ClewPythonEntry entry;

  if (!clew_py.Py_IsInitialized ())
    return CLEW_CLIENT_OK;
  /* Only the GIL makes it safe to look at a running thread, and nothing to change its frames. */
  if (question->thread != clew_python_this_thread ()
      && (!has_gil || question->operation == CLEW_PYTHON_WRITE))
    return CLEW_CLIENT_NOT_STOPPED;
  entry = clew_python_enter ();
  if (clew_clock_nanoseconds (CLOCK_MONOTONIC) > question->deadline)
    status = CLEW_CLIENT_TIMEOUT;
  else if (is_alive (question->thread))
    status = ask (question, texts, has_value);
  clew_python_leave (entry);
  return status;
}
