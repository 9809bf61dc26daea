/* A frame is known by its code object's address, its instruction and its caller's site, so its file
 * and line are looked up only once. But Python frees code, that of `exec` for one, and soon gives
 * the address to other code. So the recorder counts how often each address has been freed, and that
 * is part of the key. Addresses that share a counter only cost each other a second look. */
#include "clew-python-sites.h"

#include "clew-python-stack.h"
#include "clew-stream.h"

#include <stdlib.h>
#include <string.h>

#define BUCKET_BITS 16
#define N_BUCKETS (1 << BUCKET_BITS)
#define COUNTER_BITS 12

typedef struct
{
  uint64_t code;    /* its address; or else the checksum of a file and a function, */
  int32_t position; /* its instruction's offset; or else a line, */
  uint32_t n_frees; /* of that address; or else BY_NAME */
  const ClewPythonSite *caller;
  const ClewPythonSite *site;
} Entry;

#define BY_NAME UINT32_MAX

static Entry entries[N_BUCKETS]; /* it starts afresh when half of it is full */
static size_t n_entries;

static uint32_t free_counts[1 << COUNTER_BITS];
static void (*free_code) (PyObject *code);

static inline uint32_t *
find_free_count (const PyObject *code)
{
  return &free_counts[clew_hash ((uintptr_t) code, COUNTER_BITS)];
}

static void
count_and_free_code (PyObject *code)
{
  __atomic_fetch_add (find_free_count (code), 1, __ATOMIC_RELAXED);
  free_code (code);
}

void
clew_python_sites_start (void)
{
  ClewPythonType *code_type = clew_python_body (clew_py.PyCode_Type);

  free_code = code_type->tp_dealloc;
  __atomic_store_n (&code_type->tp_dealloc, count_and_free_code, __ATOMIC_RELEASE);
}

/* Returns: the entry that has @key, or else an empty one for it. */
static inline Entry *
find_entry (const Entry *key)
{
  uint64_t rest = (uintptr_t) key->caller << 16 ^ (uint32_t) key->position;
  size_t i = clew_hash (key->code + key->n_frees + rest * CLEW_GOLDEN_RATIO, BUCKET_BITS);

  while (entries[i].code != 0
         && (entries[i].code != key->code || entries[i].position != key->position
             || entries[i].n_frees != key->n_frees || entries[i].caller != key->caller))
    i = (i + 1) % N_BUCKETS;
  return &entries[i];
}

static const ClewPythonSite *
add_entry (Entry entry)
{
  if (++n_entries > N_BUCKETS / 2)
    {
      memset (entries, 0, sizeof entries);
      n_entries = 1;
    }
  *find_entry (&entry) = entry;
  return entry.site;
}

static const ClewPythonSite *
add_site (const ClewPythonPlace *place, const ClewPythonSite *caller)
{
  size_t file_size = strlen (place->file) + 1;
  size_t function_size = strlen (place->function) + 1;
  ClewPythonSite *site = malloc (sizeof *site + file_size + function_size);

  if (site == NULL)
    return NULL;
  clew_python_place_add (place, caller != NULL ? caller->number : 0, clew_stream_begin_fact ());
  clew_stream_end_fact ();
  *site = (ClewPythonSite){ clew_sites_take_number (), place->line, caller };
  memcpy (site->file, place->file, file_size);
  site->function = memcpy (site->file + file_size, place->function, function_size);
  return site;
}

/* A loop that compiles the same text each time round still has one site for it. */
static CLEW_COLD const ClewPythonSite *
find_by_name (ClewPythonFrame frame, const ClewPythonSite *caller)
{
  static ClewPythonPlace place;
  Entry key = { .n_frees = BY_NAME, .caller = caller };

  if (!clew_python_frame_locate (frame, &place))
    return caller;
  key.position = place.line;
  key.code = clew_checksum (clew_checksum (0, place.file, strlen (place.file)), place.function,
                            strlen (place.function));
  if (find_entry (&key)->code != 0)
    return find_entry (&key)->site;
  key.site = add_site (&place, caller);
  return add_entry (key);
}

static inline const ClewPythonSite *
find_site (ClewPythonFrame frame, const ClewPythonSite *caller)
{
  Entry key = { (uintptr_t) frame.code, frame.offset,
                __atomic_load_n (find_free_count (frame.code), __ATOMIC_RELAXED), caller };
  const Entry *known = find_entry (&key);

  if (known->code != 0)
    return known->site;
  key.site = find_by_name (frame, caller);
  return add_entry (key);
}

/* Not inlined, to keep its large frame out of the calls of programs that have no Python. */
__attribute__ ((noinline)) const ClewPythonSite *
clew_python_sites_find (PyThreadState *thread)
{
  const ClewPythonSite *site = NULL;
  ClewPythonStack stack;

  clew_python_stack_read (thread, &stack);
  while (stack.depth > 0)
    site = find_site (stack.frames[--stack.depth], site);
  return site;
}

ClewCallStack
clew_python_sites_cut (ClewCallStack stack)
{
  size_t depth = 1;

  while (depth < stack.depth && !clew_python_is_interpreter (stack.addresses[depth]))
    depth++;
  return (ClewCallStack){ stack.addresses, depth };
}
