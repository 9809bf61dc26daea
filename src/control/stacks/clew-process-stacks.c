/* A thread is disturbed as little as will do:
 *
 * 1. Of one that sleeps, /proc tells the stack pointer and the program counter, which is enough for
 *    most code. That needs no stop, so it also serves in uninterruptible sleep.
 * 2. Otherwise it is stopped only while the top of its stack is copied.
 * 3. If its frames turn out to reach beyond that copy, as Python's do, it is unwound while it
 *    stands. */
#include "clew-process-stacks.h"

#include "clew-code-owner.h"
#include "clew-format.h"
#include "clew-frame-pointer.h"
#include "clew-interpreter.h"
#include "clew-proc.h"
#include "clew-thread-stop.h"

#include <elfutils/libdwfl.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define COPY_SIZE (64 << 10)

/* A function that calls no other may use this much below the stack pointer. */
#define RED_ZONE 288

#define MAX_FRAMES 4096
#define MAX_TRIES 4
#define DELETED " (deleted)"

typedef struct
{
  ClewMappedFile file;
  ClewProcessStacks *process;
  void *image; /* nullable; of the kernel's own module, which has no file */
} Module;

struct _ClewProcessStacks
{
  pid_t pid;
  int memory;
  Dwfl *dwfl;
  GPtrArray *modules;           /* Module */
  ClewInterpreter *interpreter; /* nullable */

  /* The thread that is being unwound. */
  pid_t thread;
  ClewThreadSample *sample;
  ClewRegisters registers;
  guint64 copy_start;
  gsize copy_size;
  gboolean has_left_copy;
  guint64 last_pc; /* of the outermost frame so far */
  guint64 last_sp;
  guint8 copy[COPY_SIZE];
};

/* Modules */

/* The process may be in a container, and its program may have been built anew since it started.
 * Returns: (nullable): a path to the file that is mapped at @address as @name, interned. */
static const char *
find_file (pid_t pid, const char *name, guint64 address)
{
  g_autofree char *inside = g_strdup_printf ("/proc/%d/root%s", pid, name);
  g_autofree char *program = g_strdup_printf ("/proc/%d/exe", pid);
  g_autofree char *program_name = NULL;
  g_autofree char *maps = NULL;
  g_autofree char *start = NULL;
  g_autofree char *mapping = NULL;
  const char *line;
  struct stat theirs;
  struct stat ours;

  if (!g_str_has_suffix (name, DELETED) && stat (inside, &theirs) == 0)
    return g_intern_string (stat (name, &ours) == 0 && ours.st_dev == theirs.st_dev
                                    && ours.st_ino == theirs.st_ino
                                ? name
                                : inside);
  program_name = g_file_read_link (program, NULL);
  if (g_strcmp0 (program_name, name) == 0)
    return g_intern_string (program);
  /* Only root may open these. */
  maps = clew_proc_read (pid, "maps");
  start = g_strdup_printf ("\n%" G_GINT64_MODIFIER "x-", address);
  line = maps != NULL ? strstr (maps, start) : NULL;
  if (line == NULL)
    return NULL;
  mapping =
      g_strdup_printf ("/proc/%d/map_files/%.*s", pid, (int) strcspn (line + 1, " "), line + 1);
  return g_intern_string (mapping);
}

/* It keeps no descriptor, since a host may have hundreds of ranks. */
static Elf *
open_elf (const char *path)
{
  int fd = path != NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR)
               ? open (path, O_RDONLY | O_CLOEXEC)
               : -1;
  Elf *elf;

  if (fd < 0)
    return NULL;
  elf = elf_begin (fd, ELF_C_READ_MMAP, NULL);
  if (elf_kind (elf) != ELF_K_ELF || elf_cntl (elf, ELF_C_FDREAD) != 0)
    g_clear_pointer (&elf, elf_end);
  close (fd);
  return elf;
}

/* libdw's own would attach with a signal in order to read the vDSO. */
static int
find_elf (Dwfl_Module *dwfl_module, void **data, const char *name, Dwarf_Addr start,
          char **file_name, Elf **elf)
{
  Module *module = *data;
  Dwarf_Addr end;

  if (name[0] == '/')
    {
      module->file.readable = find_file (module->process->pid, name, start);
      *elf = open_elf (module->file.readable);
      return -1;
    }
  dwfl_module_info (dwfl_module, NULL, NULL, &end, NULL, NULL, NULL, NULL);
  module->image = g_malloc (end - start);
  if (pread (module->process->memory, module->image, end - start, (off_t) start)
      == (gssize) (end - start))
    *elf = elf_memory (module->image, end - start);
  return -1;
}

/* libdw's own would ask the network. */
static int
find_no_debug_info (Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start,
                    const char *file_name, const char *link, GElf_Word checksum, char **found)
{
  return -1;
}

static void
find_interpreter (ClewProcessStacks *process, Dwfl_Module *module, guint version)
{
  int n_symbols = dwfl_module_getsymtab (module);

  for (int i = 0; i < n_symbols && process->interpreter == NULL; i++)
    {
      GElf_Sym symbol;
      GElf_Addr address;
      const char *name = dwfl_module_getsym_info (module, i, &symbol, &address, NULL, NULL, NULL);

      if (g_strcmp0 (name, "_PyRuntime") == 0 && symbol.st_shndx != SHN_UNDEF)
        process->interpreter = clew_interpreter_new (process->memory, address, version);
    }
}

static int
adopt_module (Dwfl_Module *dwfl_module, void **data, const char *name, Dwarf_Addr start,
              void *process)
{
  Module *module = g_new0 (Module, 1);
  gsize length = strlen (name) - (g_str_has_suffix (name, DELETED) ? strlen (DELETED) : 0);
  g_autofree char *path = name[0] == '/' ? g_strndup (name, length) : g_strdup ("[vdso]");

  module->file.path = clew_intern (path);
  module->process = process;
  g_ptr_array_add (module->process->modules, module);
  *data = module;
  module->file.is_interpreter = clew_interpreter_get_version (path) != 0;
  if (module->file.is_interpreter)
    find_interpreter (process, dwfl_module, clew_interpreter_get_version (path));
  return DWARF_CB_OK;
}

static void
free_module (gpointer module)
{
  g_free (((Module *) module)->image);
  g_free (module);
}

static ClewCodeAddress
locate (ClewProcessStacks *process, guint64 address)
{
  Dwfl_Module *dwfl_module = dwfl_addrmodule (process->dwfl, address);
  Dwarf_Addr bias = 0;
  Module *module;
  void **data;

  if (dwfl_module == NULL)
    return (ClewCodeAddress){ 0 };
  dwfl_module_info (dwfl_module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
  module = *data;
  if (dwfl_module_getelf (dwfl_module, &bias) == NULL)
    module->file.readable = NULL;
  if (module->file.identity == NULL && module->file.readable != NULL)
    {
      char identity[CLEW_IDENTITY_SIZE];
      const unsigned char *build_id;
      int length = dwfl_module_build_id (dwfl_module, &build_id, &(GElf_Addr){ 0 });

      if (length > 0)
        clew_build_id_identity (identity, build_id, length);
      else
        clew_file_identity (identity, module->file.readable);
      module->file.identity = g_intern_string (identity);
    }
  return (ClewCodeAddress){ &module->file, address - bias };
}

/* Unwinding */

static pid_t
next_thread (Dwfl *dwfl, void *process, void **thread_data)
{
  gboolean is_first = *thread_data == NULL;

  *thread_data = process;
  return is_first ? ((ClewProcessStacks *) process)->thread : 0;
}

static bool
read_word (Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *data)
{
  ClewProcessStacks *process = data;
  guint64 offset = address - process->copy_start;

  if (offset < process->copy_size && offset + sizeof *word <= process->copy_size)
    {
      memcpy (word, process->copy + offset, sizeof *word);
      return true;
    }
  process->has_left_copy = TRUE;
  return pread (process->memory, word, sizeof *word, (off_t) address) == sizeof *word;
}

static bool
give_registers (Dwfl_Thread *thread, void *data)
{
  const ClewRegisters *registers = &((ClewProcessStacks *) data)->registers;

  dwfl_thread_state_register_pc (thread, registers->pc);
#ifdef CLEW_DWARF_FP
  if (registers->fp != 0)
    dwfl_thread_state_registers (thread, CLEW_DWARF_FP, 1, &registers->fp);
  if (registers->argument != 0)
    dwfl_thread_state_registers (thread, CLEW_DWARF_ARGUMENT, 1, &registers->argument);
#endif
  if (registers->n_general == 0)
    return dwfl_thread_state_registers (thread, CLEW_DWARF_SP, 1, &registers->sp);
#ifdef CLEW_DWARF_LINK
  dwfl_thread_state_registers (thread, CLEW_DWARF_LINK, 1, &registers->link);
#endif
  return dwfl_thread_state_registers (thread, 0, registers->n_general, registers->general);
}

/* libdw ends a stack alike where it is over and where it lacks a register. Only the outermost
 * function's rules say that there is no return address. */
static gboolean
is_outermost (Dwfl *dwfl, guint64 address)
{
  Dwfl_Module *module = dwfl_addrmodule (dwfl, address);
  Dwarf_Addr bias = 0;
  Dwarf_CFI *table = module != NULL ? dwfl_module_eh_cfi (module, &bias) : NULL;
  Dwarf_Frame *frame;
  Dwarf_Op room[3];
  Dwarf_Op *rule = NULL;
  size_t length = 0;

  if (table == NULL || dwarf_cfi_addrframe (table, address - bias, &frame) != 0)
    return FALSE;
  dwarf_frame_register (frame, dwarf_frame_info (frame, NULL, NULL, NULL), room, &rule, &length);
  free (frame);
  return length == 0 && rule != NULL;
}

static int
add_frame (Dwfl_Frame *frame, void *data)
{
  ClewProcessStacks *process = data;
  GArray *frames = process->sample->frames;
  ClewCodeAddress code;
  Dwarf_Addr address;
  bool is_exact;

  if (!dwfl_frame_pc (frame, &address, &is_exact))
    return DWARF_CB_ABORT;
  process->last_pc = address - !is_exact;
  dwfl_frame_reg (frame, CLEW_DWARF_SP, &process->last_sp);
  code = locate (process, process->last_pc);
  g_array_append_val (frames, code);
  return frames->len < MAX_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static void
read_script (ClewProcessStacks *process)
{
  ClewThreadSample *sample = process->sample;

  g_clear_pointer (&sample->script, g_array_unref);
  for (guint i = 0; i < sample->frames->len && sample->script == NULL; i++)
    {
      const ClewMappedFile *file = g_array_index (sample->frames, ClewCodeAddress, i).file;

      if (file == NULL || !file->is_interpreter)
        continue;
      sample->script = g_array_new (FALSE, FALSE, sizeof (ClewSite));
      clew_interpreter_read_frames (process->interpreter, process->thread == process->pid,
                                    process->registers.sp, sample->script);
      process->has_left_copy = TRUE;
    }
}

static void
unwind (ClewProcessStacks *process)
{
  ClewThreadSample *sample = process->sample;

  process->has_left_copy = FALSE;
  g_array_set_size (sample->frames, 0);
  dwfl_getthread_frames (process->dwfl, process->thread, add_frame, process);
  sample->is_whole = sample->frames->len > 0 && is_outermost (process->dwfl, process->last_pc);
  if (process->interpreter != NULL)
    read_script (process);
}

static void
copy_stack (const ClewRegisters *registers, gpointer data)
{
  ClewProcessStacks *process = data;

  process->registers = *registers;
  process->copy_start = registers->sp - RED_ZONE;
  process->copy_size =
      MAX (pread (process->memory, process->copy, COPY_SIZE, (off_t) process->copy_start), 0);
}

static void
copy_and_unwind (const ClewRegisters *registers, gpointer process)
{
  copy_stack (registers, process);
  unwind (process);
}

/* The frames that were found have left the frame pointer alone, or it would be known. A guess at it
 * counts only if it leads all the way to the start of the thread. */
static void
unwind_with_frame_pointer (ClewProcessStacks *process)
{
#ifdef CLEW_DWARF_FP
  Dwfl_Module *module = dwfl_addrmodule (process->dwfl, process->last_pc);
  GElf_Off offset;

  if (dwfl_module_addrinfo (module, process->last_pc, &offset, &(GElf_Sym){ 0 }, NULL, NULL, NULL)
      == NULL)
    return;
  process->registers.fp =
      clew_frame_pointer_derive (process->memory, process->last_pc - offset, process->last_sp);
  unwind (process);
  process->registers.fp = 0;
  if (!process->sample->is_whole)
    unwind (process);
#endif
}

/* Returns: FALSE if the thread woke too soon. */
static gboolean
sample_asleep (ClewProcessStacks *process, const ClewThreadPeek *peek)
{
  copy_stack (&peek->registers, process);
  if (!clew_thread_has_slept_on (process->thread, peek))
    return FALSE;
  unwind (process);
  if (!process->sample->is_whole && !clew_thread_may_be_stopped (peek))
    unwind_with_frame_pointer (process);
  return !process->has_left_copy || clew_thread_has_slept_on (process->thread, peek);
}

/* Returns: 0, or an errno. */
static int
sample_stopped (ClewProcessStacks *process)
{
  int code = clew_thread_stop (process->thread, copy_stack, process);

  if (code != 0)
    return code;
  unwind (process);
  return process->has_left_copy ? clew_thread_stop (process->thread, copy_and_unwind, process) : 0;
}

/* MPI expects its own system calls to be interrupted. */
static gboolean
is_cut_in_mpi (const ClewThreadSample *sample)
{
  const GArray *frames = sample->frames;
  const ClewMappedFile *file =
      frames->len > 0 ? g_array_index (frames, ClewCodeAddress, frames->len - 1).file : NULL;

  return file != NULL && clew_site_owner (&(ClewSite){ .module = file->path }) == CLEW_OWNER_MPI;
}

/* Returns: 0, or an errno, which is EAGAIN or ETIMEDOUT if it is worth another try. */
static int
try_sample (ClewProcessStacks *process)
{
  ClewThreadPeek peek;
  gboolean has_sample;

  if (!clew_thread_peek (process->thread, &peek))
    return ESRCH;
  if (peek.tracer > 0)
    return EPERM;
  process->sample->state = peek.state;
  has_sample = peek.is_asleep && sample_asleep (process, &peek);
  if (has_sample && process->sample->is_whole)
    return 0;
  if (clew_thread_may_be_stopped (&peek)
      || (has_sample && peek.state == 'S' && is_cut_in_mpi (process->sample)))
    return sample_stopped (process);
  return has_sample ? 0 : EAGAIN;
}

gboolean
clew_process_stacks_sample (ClewProcessStacks *process, pid_t thread, ClewThreadSample *sample,
                            ClewRefusal *refusal)
{
  int code = EAGAIN;

  *sample = (ClewThreadSample){ .frames = g_array_new (FALSE, FALSE, sizeof (ClewCodeAddress)) };
  process->thread = thread;
  process->sample = sample;
  /* A tracer may be gone in a moment: Clew's own that gave up, or that of a second Clew. */
  for (guint i = 0; i < MAX_TRIES && (code == EAGAIN || code == ETIMEDOUT || code == EPERM); i++)
    {
      if (i > 0)
        g_usleep (G_TIME_SPAN_MILLISECOND << i);
      code = try_sample (process);
    }
  if (code == EAGAIN || code == ETIMEDOUT)
    {
      g_array_set_size (sample->frames, 0);
      sample->is_whole = FALSE;
    }
  else if (code != 0)
    {
      *refusal = clew_refusal_diagnose (thread, code);
      clew_thread_sample_clear (sample);
    }
  return sample->frames != NULL;
}

void
clew_thread_sample_clear (gpointer sample)
{
  g_clear_pointer (&((ClewThreadSample *) sample)->frames, g_array_unref);
  g_clear_pointer (&((ClewThreadSample *) sample)->script, g_array_unref);
}

/* Returns: 0, or an errno. */
static int
read_modules (ClewProcessStacks *process)
{
  static const Dwfl_Callbacks files = { find_elf, find_no_debug_info };
  static const Dwfl_Thread_Callbacks threads = { next_thread, .memory_read = read_word,
                                                 .set_initial_registers = give_registers };
  int code;

  process->dwfl = dwfl_begin (&files);
  if (process->dwfl == NULL)
    return ENOMEM;
  code = dwfl_linux_proc_report (process->dwfl, process->pid);
  if (code != 0 || dwfl_report_end (process->dwfl, NULL, NULL) != 0)
    return code > 0 ? code : ENOEXEC;
  dwfl_getmodules (process->dwfl, adopt_module, process, 0);
  if (process->modules->len == 0)
    return ESRCH;
  return dwfl_attach_state (process->dwfl, NULL, process->pid, &threads, process) ? 0 : ENOEXEC;
}

ClewProcessStacks *
clew_process_stacks_open (pid_t pid, ClewRefusal *refusal)
{
  g_autofree char *memory = g_strdup_printf ("/proc/%d/mem", pid);
  ClewProcessStacks *process = g_new0 (ClewProcessStacks, 1);
  int code;

  process->pid = pid;
  process->modules = g_ptr_array_new_with_free_func (free_module);
  /* This takes the same rights as ptrace. */
  process->memory = open (memory, O_RDONLY | O_CLOEXEC);
  code = process->memory >= 0 ? read_modules (process) : errno;
  if (code == 0)
    return process;
  *refusal = clew_refusal_diagnose (pid, code);
  clew_process_stacks_free (process);
  return NULL;
}

void
clew_process_stacks_free (ClewProcessStacks *process)
{
  dwfl_end (process->dwfl);
  g_ptr_array_unref (process->modules);
  g_free (process->interpreter);
  if (process->memory >= 0)
    close (process->memory);
  g_free (process);
}
