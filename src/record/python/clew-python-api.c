#include "clew-python-api.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define OLDEST_MINOR_VERSION 9

/* How Python keeps a byte of a file's name that is not UTF-8. */
#define FIRST_ESCAPE 0xdc80
#define LAST_ESCAPE 0xdcff

#define LONGEST_CHARACTER 4

ClewPythonApi clew_py;

bool
clew_python_api_load (void)
{
#define LIST_FUNCTION(result, name, parameters) { #name, &clew_py.name },
#define LIST_DATA(type, name) { #name, &clew_py.name },
  static const struct
  {
    const char *name;
    void *place;
  } symbols[] = { CLEW_PYTHON_SYMBOLS (LIST_FUNCTION, LIST_DATA) };
  PyObject *const *head;

  for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
    {
      void *address = dlsym (RTLD_DEFAULT, symbols[i].name);

      if (address == NULL)
        {
          dlerror ();
          return false;
        }
      memcpy (symbols[i].place, &address, sizeof address);
    }
  clew_py.minor_version = (int) strtol (clew_py.Py_GetVersion () + strlen ("3."), NULL, 10);

  /* The type of all types is its own. */
  head = (PyObject *const *) clew_py.PyType_Type;
  do
    clew_py.head_size += sizeof (void *);
  while (*head++ != clew_py.PyType_Type);
  return clew_py.minor_version >= OLDEST_MINOR_VERSION;
}

/* Returns: the end of what it wrote. */
static char *
put_character (char *out, uint32_t character)
{
  static const uint8_t leads[LONGEST_CHARACTER] = { 0x00, 0xc0, 0xe0, 0xf0 };
  int n_more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);

  if (character >= FIRST_ESCAPE && character <= LAST_ESCAPE)
    n_more = 0;
  *out++ = (char) (leads[n_more] | character >> 6 * n_more);
  while (n_more-- > 0)
    *out++ = (char) (0x80 | (character >> 6 * n_more & 0x3f));
  return out;
}

void
clew_python_copy_string (PyObject *string, char *text, size_t size)
{
  ssize_t length = clew_py.PyUnicode_GetLength (string);
  const char *end = text + size - LONGEST_CHARACTER;

  for (ssize_t i = 0; i < length && text < end; i++)
    text = put_character (text, clew_py.PyUnicode_ReadChar (string, i));
  *text = '\0';
}

ClewPythonEntry
clew_python_enter (void)
{
  ClewPythonEntry entry = { clew_py.PyGILState_Ensure () };

  clew_py.PyErr_Fetch (&entry.exception[0], &entry.exception[1], &entry.exception[2]);
  return entry;
}

void
clew_python_leave (ClewPythonEntry entry)
{
  clew_py.PyErr_Restore (entry.exception[0], entry.exception[1], entry.exception[2]);
  clew_py.PyGILState_Release (entry.gil);
}

PyObject *
clew_python_get (PyObject *object, const char *name)
{
  PyObject *value = object != NULL ? clew_py.PyObject_GetAttrString (object, name) : NULL;

  clew_py.PyErr_Clear ();
  return value;
}

long
clew_python_get_number (PyObject *object, const char *name)
{
  CLEW_PYTHON_OWNED PyObject *value = clew_python_get (object, name);
  long number = value != NULL ? clew_py.PyLong_AsLong (value) : -1;

  clew_py.PyErr_Clear ();
  return number;
}
