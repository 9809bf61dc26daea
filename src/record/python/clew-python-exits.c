/* Python audits the event "sys.excepthook" before it prints an uncaught exception, whichever hook
 * the program has set. It tells nobody of a SystemExit, though: it only asks that for its `code`.
 * So the recorder stands in front of two methods of that type. One notes where the exception is
 * made, and the other sees that question when no Python frame is left. */
#include "clew-python-exits.h"

#include "clew-clock.h"
#include "clew-ending.h"
#include "clew-invocation.h"
#include "clew-python-sites.h"
#include "clew-python-stack.h"
#include "clew-thread-id.h"
#include "clew-unwind.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define MESSAGE_SIZE 1024

/* From then on, Python makes an exception's object as soon as it is raised. */
#define EAGER_VERSION 12

typedef PyObject *FastFunction (PyObject *module, PyObject *const *arguments, ssize_t n_arguments);

#define METH_FASTCALL 0x80

typedef struct
{
  const char *ml_name;
  FastFunction *ml_meth;
  int ml_flags;
} PyMethodDef;

/* The latest SystemExit that a thread has made. */
typedef struct
{
  const PyObject *exception;
  const ClewPythonSite *site; /* nullable */
  bool is_at_last_line;
} ExitRequest;

static CLEW_THREAD_LOCAL ExitRequest request;

static ClewPythonType system_exit; /* with its own methods */
static FastFunction *sys_exit;

static struct
{
  const PyThreadState *thread;
  PyObject *traceback;
} dying;

/* A program that embeds Python may print an exception and go on. */
static bool
is_below_main (void)
{
  ClewStack stack;
  Dl_info frame;

  clew_unwind_from (__builtin_return_address (0), &stack);
  for (size_t i = 0; i < stack.depth; i++)
    if (dladdr (stack.frames[i], &frame) != 0 && frame.dli_sname != NULL
        && (strcmp (frame.dli_sname, "Py_RunMain") == 0
            || strcmp (frame.dli_sname, "Py_BytesMain") == 0))
      return true;
  return false;
}

/* Returns: whether the calling thread has left the rank's script, never to come back. */
static bool
has_left_script (void)
{
  PyThreadState *thread = clew_python_this_thread ();
  ClewPythonStack stack;

  if (thread == NULL || !clew_ending_is_rank ())
    return false;
  clew_python_stack_read (thread, &stack);
  return stack.depth == 0 && is_below_main ();
}

static void
copy_message (PyObject *value, char *message)
{
  CLEW_PYTHON_OWNED PyObject *text = clew_py.PyObject_Str (value);

  message[0] = '\0';
  if (text != NULL)
    clew_python_copy_string (text, message, MESSAGE_SIZE);
  clew_py.PyErr_Clear ();
}

/* Cython adds frames for its own sources, with names that do not tell whose those are.
 * Returns: (transfer none) (nullable): the path of the compiled module that @frame is of. */
static PyObject *
find_compiled_module (PyObject *frame)
{
  CLEW_PYTHON_OWNED PyObject *globals = clew_python_get (frame, "f_globals");
  PyObject *file = globals != NULL ? clew_py.PyDict_GetItemString (globals, "__file__") : NULL;
  char path[PATH_MAX] = "";

  if (file != NULL && clew_python_type_of (file) == clew_py.PyUnicode_Type)
    clew_python_copy_string (file, path, sizeof path);
  return fnmatch ("*.so", path, 0) == 0 ? file : NULL;
}

/* A traceback starts with the outermost frame, and holds all that it leads to. */
static void
read_traceback (PyObject *traceback, ClewPythonStack *stack)
{
  stack->depth = 0;
  while (traceback != NULL && traceback != clew_py._Py_NoneStruct)
    {
      CLEW_PYTHON_OWNED PyObject *frame = clew_python_get (traceback, "tb_frame");
      CLEW_PYTHON_OWNED PyObject *code = clew_python_get (frame, "f_code");
      CLEW_PYTHON_OWNED PyObject *next = clew_python_get (traceback, "tb_next");

      if (code == NULL)
        return;
      stack->depth += stack->depth < CLEW_MAX_PYTHON_STACK;
      memmove (stack->frames + 1, stack->frames, (stack->depth - 1) * sizeof *stack->frames);
      stack->frames[0] =
          (ClewPythonFrame){ code, (int) clew_python_get_number (traceback, "tb_lasti"),
                             find_compiled_module (frame) };
      traceback = next;
    }
}

/* As a traceback has it: "KeyError", "mpi4py.MPI.Exception". */
static void
copy_type_name (PyObject *exception, char *name)
{
  CLEW_PYTHON_OWNED PyObject *module =
      clew_python_get (clew_python_type_of (exception), "__module__");
  const ClewPythonType *type = clew_python_body (clew_python_type_of (exception));
  size_t length;

  name[0] = '\0';
  if (module != NULL && strchr (type->tp_name, '.') == NULL)
    copy_message (module, name);
  length = strcmp (name, "builtins") != 0 && strcmp (name, "__main__") != 0 ? strlen (name) : 0;
  snprintf (name + length, MESSAGE_SIZE - length, "%s%s", length > 0 ? "." : "", type->tp_name);
}

static void
die_of_exception (PyObject *exception, PyObject *traceback)
{
  static ClewPythonStack stack;
  static char message[MESSAGE_SIZE];
  static char name[MESSAGE_SIZE];

  copy_type_name (exception, name);
  copy_message (exception, message);
  read_traceback (traceback, &stack);
  clew_python_stack_pretend (&stack);
  dying.thread = clew_python_this_thread ();
  dying.traceback = traceback;
  clew_ending_die (&(ClewDeath){ CLEW_END_EXCEPTION, .name = name, .arguments = message });
  dying.traceback = NULL;
  clew_python_stack_pretend (NULL);
}

/* At Python's own prompt, an exception ends nothing. */
static bool
is_interactive (void)
{
  return clew_py.PySys_GetObject ("ps1") != NULL
         || clew_python_get_number (clew_py.PySys_GetObject ("flags"), "interactive") > 0;
}

static int
on_audit (const char *event, PyObject *arguments, void *unused)
{
  enum
  {
    HOOK,
    TYPE,
    EXCEPTION,
    TRACEBACK,
  };

  if (strcmp (event, "sys.excepthook") == 0 && has_left_script () && !is_interactive ())
    die_of_exception (clew_py.PyTuple_GetItem (arguments, EXCEPTION),
                      clew_py.PyTuple_GetItem (arguments, TRACEBACK));
  return 0;
}

/* Returns: whether @thread is at the last line of a module, as `sys.exit (main ())` is. */
static bool
is_at_last_line (PyThreadState *thread)
{
  ClewPythonStack stack;

  clew_python_stack_read (thread, &stack);
  if (stack.depth > 0)
    {
      PyObject *code = stack.frames[0].code;
      CLEW_PYTHON_OWNED PyObject *name = clew_python_get (code, "co_name");
      CLEW_PYTHON_OWNED PyObject *instructions = clew_python_get (code, "co_code");
      int line = clew_py.PyCode_Addr2Line (code, stack.frames[0].offset);

      if (name == NULL || instructions == NULL
          || clew_py.PyUnicode_CompareWithASCIIString (name, "<module>") != 0)
        return false;
      for (int offset = 0; offset < clew_py.PyBytes_Size (instructions); offset += 2)
        if (clew_py.PyCode_Addr2Line (code, offset) > line)
          return false;
    }
  return stack.depth > 0;
}

static void
note_site (void)
{
  request.site = clew_python_sites_find (clew_python_this_thread ());
}

static int
init_system_exit (PyObject *self, PyObject *arguments, PyObject *keywords)
{
  PyThreadState *thread = clew_python_this_thread ();

  if (thread != NULL && clew_ending_is_rank ())
    {
      request = (ExitRequest){ self, .is_at_last_line = is_at_last_line (thread) };
      clew_invocation_run_locked (note_site);
    }
  return system_exit.tp_init (self, arguments, keywords);
}

/* An exit is no death unless other ranks wait in vain, so it stays out of the file of ends. */
static void
note_exit (const PyObject *exception, PyObject *code)
{
  ExitRequest made = request.exception == exception ? request : (ExitRequest){ 0 };
  char message[MESSAGE_SIZE] = "";
  long status = code != clew_py._Py_NoneStruct;
  ClewRecord *fact;

  if (clew_py.PyObject_IsInstance (code, clew_py.PyLong_Type) > 0)
    status = clew_py.PyLong_AsLong (code);
  else if (code != clew_py._Py_NoneStruct)
    copy_message (code, message);
  clew_py.PyErr_Clear ();
  if ((status == 0 && made.is_at_last_line) || !clew_invocation_lock ())
    return;
  fact = clew_stream_begin_fact ();
  CLEW_RECORD_ADD (fact, CLEW_ITEM_PYTHON_EXIT, clew_thread_id (), clew_clock_ticks (),
                   made.site != NULL ? made.site->number : 0, status);
  clew_record_append_text (fact, message);
  clew_stream_end_fact ();
  clew_invocation_unlock ();
}

static PyObject *
get_system_exit_attribute (PyObject *self, PyObject *name)
{
  PyObject *value = system_exit.tp_getattro (self, name);

  if (value != NULL && clew_py.PyUnicode_CompareWithASCIIString (name, "code") == 0
      && has_left_script ())
    note_exit (self, value);
  return value;
}

static PyObject *
exit_eagerly (PyObject *module, PyObject *const *arguments, ssize_t n_arguments)
{
  PyObject *type;
  PyObject *exception;
  PyObject *traceback;

  sys_exit (module, arguments, n_arguments);
  clew_py.PyErr_Fetch (&type, &exception, &traceback);
  clew_py.PyErr_NormalizeException (&type, &exception, &traceback);
  clew_py.PyErr_Restore (type, exception, traceback);
  return NULL;
}

/* It changes the function itself, which the script may have imported already. */
static void
make_exit_eager (void)
{
  PyObject *function = clew_py.PySys_GetObject ("exit");
  PyMethodDef *method;

  if (function == NULL || clew_python_type_of (function) != clew_py.PyCFunction_Type)
    return;
  method = *(PyMethodDef **) clew_python_body (function);
  if (strcmp (method->ml_name, "exit") != 0 || method->ml_flags != METH_FASTCALL)
    return;
  sys_exit = method->ml_meth;
  method->ml_meth = exit_eagerly;
}

void
clew_python_exits_start (void)
{
  ClewPythonEntry entry;
  ClewPythonType *type;

  if (clew_python_this_thread () == NULL || system_exit.tp_init != NULL)
    return;
  entry = clew_python_enter ();
  clew_py.PySys_AddAuditHook (on_audit, NULL);
  type = clew_python_body (*clew_py.PyExc_SystemExit);
  system_exit = *type;
  type->tp_init = init_system_exit;
  type->tp_getattro = get_system_exit_attribute;
  if (clew_py.minor_version < EAGER_VERSION)
    make_exit_eager ();
  clew_python_leave (entry);
}

PyObject *
clew_python_exits_get_traceback (const PyThreadState *thread)
{
  return thread == dying.thread ? dying.traceback : NULL;
}
