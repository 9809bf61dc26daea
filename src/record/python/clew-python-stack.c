/* Python's own way to a frame needs the GIL, which mpi4py has dropped by the time it calls MPI. To
 * take it back could hang the program: another thread may hold it inside a call that waits for this
 * one. But only a thread itself changes its frames, and they keep their code objects alive. So they
 * are read directly, as Python's faulthandler does:
 *
 *   thread state --> frame --> frame --> NULL
 *                      |         |
 *                    code      code: file, function, and a table of lines
 *
 * Up to 3.12 the places of these fields are settled for good. Later versions publish them. */
#include "clew-python-stack.h"

#include "clew-unwind.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

#define NO_FIELD (-1)
#define INSTRUCTION_SIZE 2

/* The low bits of a frame's reference to its code say how that is counted. */
#define REFERENCE_TAGS ((uintptr_t) 7)

/* How many words of a thread's state and its frames' layout are published, at the most. */
#define PUBLISHED_WORDS 128

typedef struct
{
  int current;     /* in a thread's state: its innermost frame, or a struct that has that, */
  int inside;      /* and then here */
  int code;        /* in a frame, like the rest */
  int previous;    /* its caller */
  int instruction; /* NO_FIELD where Python has a function for that */
} Layout;

static Layout layout;
static ssize_t file_field;
static ssize_t function_field;
static int (*get_offset) (const char *frame);

/* A script may have a relative name, and change its folder later. */
static char first_folder[PATH_MAX / 2];

static struct
{
  PyThreadState *thread;
  const ClewPythonStack *stack;
} pretence;

ClewPythonInterpreter clew_python_interpreter;

static inline void *
read_pointer (const void *base, ssize_t offset)
{
  return *(void *const volatile *) ((const char *) base + offset);
}

static inline PyObject *
read_code (const char *frame)
{
  return (PyObject *) ((uintptr_t) read_pointer (frame, layout.code) & ~REFERENCE_TAGS);
}

static int
get_offset_3_9 (const char *frame)
{
  return *(const int *) (frame + layout.instruction);
}

static int
get_offset_3_10 (const char *frame)
{
  return get_offset_3_9 (frame) * INSTRUCTION_SIZE;
}

/* The instructions follow the fixed part of their code object. */
static int
get_offset_3_11 (const char *frame)
{
  const ClewPythonType *code_type = clew_python_body (clew_py.PyCode_Type);

  return (int) ((char *) read_pointer (frame, layout.instruction) - (char *) read_code (frame)
                - code_type->tp_basicsize);
}

/* The table for debuggers is a row of offsets, in groups that grow from version to version. Those
 * that matter are known by how they start: a thread's with `prev`, `next` and `interp`, and a
 * frame's with `previous` and `executable`. */
static bool
read_published_layout (void)
{
  static const uint64_t thread_start[] = { 0, 8, 16 };
  static const uint64_t frame_start[] = { 8, 0 };
  const uint64_t *table = dlsym (RTLD_DEFAULT, "_PyRuntime");
  const uint64_t *thread;

  if (table == NULL || memcmp (table, "xdebugpy", sizeof *table) != 0)
    return false;
  for (thread = table; memcmp (thread, thread_start, sizeof thread_start) != 0; thread++)
    if (thread == table + PUBLISHED_WORDS)
      return false;
  for (const uint64_t *frame = thread; frame < table + PUBLISHED_WORDS; frame++)
    if (memcmp (frame, frame_start, sizeof frame_start) == 0)
      {
        layout = (Layout){ (int) thread[3], NO_FIELD, 0, 8, NO_FIELD };
        return true;
      }
  return false;
}

static bool
find_layout (void)
{
  static const struct
  {
    Layout layout;
    int (*get_offset) (const char *frame);
  } settled[] = {
    [9] = { { 24, NO_FIELD, 32, 24, 104 }, get_offset_3_9 },
    [10] = { { 24, NO_FIELD, 32, 24, 96 }, get_offset_3_10 },
    [11] = { { 56, 8, 32, 48, 56 }, get_offset_3_11 },
    [12] = { { 56, 0, 0, 8, NO_FIELD } },
  };
  void *own_getter = dlsym (RTLD_DEFAULT, "PyUnstable_InterpreterFrame_GetLasti");
  size_t version = clew_py.minor_version;

  dlerror ();
  memcpy (&get_offset, &own_getter, sizeof own_getter);
  if (version >= sizeof settled / sizeof *settled)
    return get_offset != NULL && read_published_layout ();
  layout = settled[version].layout;
  if (layout.instruction != NO_FIELD)
    get_offset = settled[version].get_offset;
  /* Other sizes move the fields: those of 32 bits, and of a build that traces references. */
  return clew_py.head_size == 2 * sizeof (uint64_t);
}

/* Returns: the offset of the attribute @name in a code object, or 0. */
static ssize_t
find_code_field (const char *name)
{
  const ClewPythonType *code_type = clew_python_body (clew_py.PyCode_Type);
  const PyMemberDef *member = code_type->tp_members;

  while (member->name != NULL && strcmp (member->name, name) != 0)
    member++;
  return member->offset;
}

static int
find_interpreter (struct dl_phdr_info *module, size_t size, void *unused)
{
  for (size_t i = 0; i < module->dlpi_phnum; i++)
    {
      const ElfW (Phdr) *segment = &module->dlpi_phdr[i];
      uintptr_t start = module->dlpi_addr + segment->p_vaddr;

      if (segment->p_type == PT_LOAD
          && (uintptr_t) clew_py.PyEval_EvalCode - start < segment->p_memsz)
        {
          /* An optimiser such as BOLT moves code to a further segment. */
          clew_python_interpreter.start = start;
          for (; i < module->dlpi_phnum; i++, segment++)
            if (segment->p_type == PT_LOAD)
              clew_python_interpreter.end = module->dlpi_addr + segment->p_vaddr + segment->p_memsz;
          return 1;
        }
    }
  return 0;
}

bool
clew_python_stack_start (void)
{
  if (!clew_python_api_load () || !find_layout ())
    return false;
  file_field = find_code_field ("co_filename");
  function_field = find_code_field ("co_name");
  if (getcwd (first_folder, sizeof first_folder) == NULL)
    first_folder[0] = '\0';
  return file_field != 0 && function_field != 0 && dl_iterate_phdr (find_interpreter, NULL) != 0;
}

bool
clew_python_is_evaluator (const void *address)
{
  return (uintptr_t) _Unwind_FindEnclosingFunction ((void *) address)
         == (uintptr_t) clew_py._PyEval_EvalFrameDefault;
}

void
clew_python_stack_read (PyThreadState *thread, ClewPythonStack *stack)
{
  const char *frame = read_pointer (thread, layout.current);
  size_t depth = 0;

  if (frame != NULL && layout.inside != NO_FIELD)
    frame = read_pointer (frame, layout.inside);
  /* The frames of a running thread may seem to form a ring. */
  for (int n_left = 2 * CLEW_MAX_PYTHON_STACK;
       frame != NULL && depth < CLEW_MAX_PYTHON_STACK && n_left > 0;
       frame = read_pointer (frame, layout.previous), n_left--)
    {
      PyObject *code = read_code (frame);

      if (code != NULL && clew_python_type_of (code) == clew_py.PyCode_Type)
        stack->frames[depth++] = (ClewPythonFrame){ code, get_offset (frame) };
    }
  stack->depth = depth;
}

static void
make_absolute (char *file, size_t size)
{
  size_t folder_length = strlen (first_folder);
  size_t length = strlen (file);

  if (file[0] == '/' || file[0] == '<' || folder_length == 0 || folder_length + 1 + length >= size)
    return;
  memmove (file + folder_length + 1, file, length + 1);
  memcpy (file, first_folder, folder_length + 1);
  file[folder_length] = '/';
}

bool
clew_python_frame_locate (ClewPythonFrame frame, ClewPythonPlace *place)
{
  /* Some instructions have no line of their own, such as the jump at the end of a loop. */
  place->line = clew_py.PyCode_Addr2Line (frame.code, frame.offset);
  while (place->line < 0 && (frame.offset -= INSTRUCTION_SIZE) >= 0)
    place->line = clew_py.PyCode_Addr2Line (frame.code, frame.offset);
  if (place->line < 0)
    return false;
  clew_python_copy_string (read_pointer (frame.code, function_field), place->function,
                           sizeof place->function);
  clew_python_copy_string (read_pointer (frame.code, file_field), place->file, sizeof place->file);
  place->module[0] = '\0';
  if (frame.module != NULL)
    clew_python_copy_string (frame.module, place->module, sizeof place->module);
  else
    make_absolute (place->file, sizeof place->file);
  return strcmp (place->file, "<shim>") != 0;
}

typedef struct
{
  PyThreadState *thread;
  ClewPythonRoom *room;
  ClewPythonVisitor visit;
  void *data;
} Visit;

static void
run_visit (void *data)
{
  const Visit *visit = data;
  const ClewPythonStack *stack = visit->thread == pretence.thread ? pretence.stack : NULL;

  if (stack == NULL)
    {
      clew_python_stack_read (visit->thread, &visit->room->stack);
      stack = &visit->room->stack;
    }
  for (size_t i = 0; i < stack->depth; i++)
    if (clew_python_frame_locate (stack->frames[i], &visit->room->place)
        && !visit->visit (&visit->room->place, visit->data))
      return;
}

void
clew_python_visit_stack (PyThreadState *thread, ClewPythonRoom *room, ClewPythonVisitor visit,
                         void *data)
{
  if (thread != NULL && clew_py.Py_IsInitialized ())
    clew_unwind_guard (run_visit, &(Visit){ thread, room, visit, data });
}

void
clew_python_stack_pretend (const ClewPythonStack *stack)
{
  pretence.thread = clew_python_this_thread ();
  pretence.stack = stack;
}

void
clew_python_place_add (const ClewPythonPlace *place, uint32_t caller, ClewRecord *record)
{
  CLEW_RECORD_ADD (record, CLEW_ITEM_PYTHON_SITE, place->line, caller);
  clew_record_append_text (record, place->file);
  clew_record_append_text (record, place->function);
  clew_record_append_text (record, place->module);
}
