/* The parts of CPython that the recorder uses, if the rank has that interpreter. They are found by
 * name as the rank runs, so one build serves every version from 3.9 on, and needs no headers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

typedef struct _PyObject PyObject;
typedef struct _PyThreadState PyThreadState;

typedef struct
{
  const char *name; /* NULL ends a list */
  int type;
  ssize_t offset;
  int flags;
  const char *doc;
} PyMemberDef;

/* What follows the head of a type object. Every extension module relies on this order. */
typedef struct
{
  ssize_t ob_size;
  const char *tp_name;
  ssize_t tp_basicsize;
  ssize_t tp_itemsize;
  void (*tp_dealloc) (PyObject *self);
  void *tp_vectorcall_offset_to_tp_str[11];
  PyObject *(*tp_getattro) (PyObject *self, PyObject *name);
  void *tp_setattro_to_tp_methods[11];
  const PyMemberDef *tp_members;
  void *tp_getset_to_tp_dictoffset[6];
  int (*tp_init) (PyObject *self, PyObject *arguments, PyObject *keywords);
} ClewPythonType;

/* FUNCTION (result, name, parameters) and DATA (type, name) */
#define CLEW_PYTHON_SYMBOLS(FUNCTION, DATA)                                                        \
  FUNCTION (char *, PyBytes_AsString, (PyObject *) )                                               \
  FUNCTION (ssize_t, PyBytes_Size, (PyObject *) )                                                  \
  FUNCTION (int, PyCode_Addr2Line, (PyObject *, int) )                                             \
  FUNCTION (PyObject *, PyDict_GetItemString, (PyObject *, const char *) )                         \
  FUNCTION (void, PyErr_Clear, (void) )                                                            \
  FUNCTION (void, PyErr_Fetch, (PyObject **, PyObject **, PyObject **) )                           \
  FUNCTION (void, PyErr_NormalizeException, (PyObject **, PyObject **, PyObject **) )              \
  FUNCTION (void, PyErr_Restore, (PyObject *, PyObject *, PyObject *) )                            \
  FUNCTION (PyObject *, PyEval_EvalCode, (PyObject *, PyObject *, PyObject *) )                    \
  FUNCTION (PyObject *, PyEval_GetBuiltins, (void) )                                               \
  FUNCTION (int, PyGILState_Ensure, (void) )                                                       \
  FUNCTION (PyThreadState *, PyGILState_GetThisThreadState, (void) )                               \
  FUNCTION (void, PyGILState_Release, (int) )                                                      \
  FUNCTION (void *, PyInterpreterState_Main, (void) )                                              \
  FUNCTION (PyThreadState *, PyInterpreterState_ThreadHead, (void *) )                             \
  FUNCTION (long, PyLong_AsLong, (PyObject *) )                                                    \
  FUNCTION (PyObject *, PyObject_CallFunction, (PyObject *, const char *, ...))                    \
  FUNCTION (PyObject *, PyObject_GetAttrString, (PyObject *, const char *) )                       \
  FUNCTION (int, PyObject_IsInstance, (PyObject *, PyObject *) )                                   \
  FUNCTION (PyObject *, PyObject_Str, (PyObject *) )                                               \
  FUNCTION (int, PySys_AddAuditHook, (int (*) (const char *, PyObject *, void *), void *) )        \
  FUNCTION (PyObject *, PySys_GetObject, (const char *) )                                          \
  FUNCTION (PyObject *, PyThreadState_GetFrame, (PyThreadState *) )                                \
  FUNCTION (PyThreadState *, PyThreadState_Next, (PyThreadState *) )                               \
  FUNCTION (PyObject *, PyTuple_GetItem, (PyObject *, ssize_t))                                    \
  FUNCTION (int, PyUnicode_CompareWithASCIIString, (PyObject *, const char *) )                    \
  FUNCTION (ssize_t, PyUnicode_GetLength, (PyObject *) )                                           \
  FUNCTION (uint32_t, PyUnicode_ReadChar, (PyObject *, ssize_t))                                   \
  FUNCTION (PyObject *, Py_BuildValue, (const char *, ...))                                        \
  FUNCTION (PyObject *, Py_CompileString, (const char *, const char *, int) )                      \
  FUNCTION (void, Py_DecRef, (PyObject *) )                                                        \
  FUNCTION (const char *, Py_GetVersion, (void) )                                                  \
  FUNCTION (int, Py_IsInitialized, (void) )                                                        \
  FUNCTION (PyObject *, _PyEval_EvalFrameDefault, (PyThreadState *, void *, int) )                 \
  DATA (PyObject, PyCFunction_Type)                                                                \
  DATA (PyObject, PyCode_Type)                                                                     \
  DATA (PyObject *, PyExc_SystemExit)                                                              \
  DATA (PyObject, PyLong_Type)                                                                     \
  DATA (PyObject, PyType_Type)                                                                     \
  DATA (PyObject, PyUnicode_Type)                                                                  \
  DATA (PyObject, _Py_NoneStruct)

/* NOLINTBEGIN(bugprone-macro-parentheses): these are declarations */
#define CLEW_DECLARE_FUNCTION(result, name, parameters) result (*name) parameters;
#define CLEW_DECLARE_DATA(type, name) type *name;
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct
{
  int minor_version;
  size_t head_size; /* of every object, up to and with its type; larger in a free-threaded build */
  CLEW_PYTHON_SYMBOLS (CLEW_DECLARE_FUNCTION, CLEW_DECLARE_DATA)
} ClewPythonApi;

extern ClewPythonApi clew_py;

/* Fills clew_py. Returns: whether the process has such an interpreter. */
bool clew_python_api_load (void);

static inline PyObject *
clew_python_type_of (const PyObject *object)
{
  return ((PyObject *const *) ((const char *) object + clew_py.head_size))[-1];
}

/* Returns: what follows the head of @object. */
static inline void *
clew_python_body (PyObject *object)
{
  return (char *) object + clew_py.head_size;
}

/* Fills @text with as much of the str @string as fits, in UTF-8. It allocates nothing, and needs no
 * GIL. */
void clew_python_copy_string (PyObject *string, char *text, size_t size);

/* The rest is for Python's own threads, and is not safe in a signal handler. */

/* What a thread had before it entered Python. */
typedef struct
{
  int gil;
  PyObject *exception[3];
} ClewPythonEntry;

/* Takes the GIL, and puts aside any exception that is being raised. It may wait for long. */
ClewPythonEntry clew_python_enter (void);

/* Undoes that, and drops any exception that has been raised since. */
void clew_python_leave (ClewPythonEntry entry);

/* For a reference that is dropped at the end of its scope, which must have the GIL. */
#define CLEW_PYTHON_OWNED __attribute__ ((cleanup (clew_python_drop)))

static inline void
clew_python_drop (PyObject **reference)
{
  clew_py.Py_DecRef (*reference);
}

/* Returns: (transfer full) (nullable): the attribute @name of @object (nullable). */
PyObject *clew_python_get (PyObject *object, const char *name);

/* Returns: the same as a number, or -1. */
long clew_python_get_number (PyObject *object, const char *name);
