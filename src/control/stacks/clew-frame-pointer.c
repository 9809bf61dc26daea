/* On x86-64 such a function starts by saying how large its frame is:
 *
 *     push %rbp;  mov %rsp,%rbp;  push %rbx;  sub $0x28,%rsp          so %rbp is %rsp + 8 + 0x28
 *
 * That is wrong once it has grown the frame, as alloca does. The slot found is then likely to hold
 * no return address at all, or a stale one, whose call went to another function. */
#include "clew-frame-pointer.h"

#include <unistd.h>

#define WORD 8
#define CALL_RELATIVE 0xe8

/* Returns: whether the code at *@next starts with @bytes, which it then skips. */
static gboolean
take (const guint8 **next, const char *bytes)
{
  gboolean matches = memcmp (*next, bytes, strlen (bytes)) == 0;

  *next += matches ? strlen (bytes) : 0;
  return matches;
}

/* Returns: the size of the frame that the prologue at @next makes, or -1. */
static gint64
read_prologue (const guint8 *next)
{
  static const char *const pushes[] = { "\x41\x57", "\x41\x56", "\x41\x55", "\x41\x54", "\x53" };
  gint32 room = 0;
  gint64 size = 0;

  take (&next, "\xf3\x0f\x1e\xfa"); /* endbr64 */
  if (!take (&next, "\x55\x48\x89\xe5"))
    return -1;
  for (gsize i = 0; i < G_N_ELEMENTS (pushes); i++)
    size += take (&next, pushes[i]) ? WORD : 0;
  if (take (&next, "\x48\x81\xec")) /* sub, with four bytes and with one */
    memcpy (&room, next, sizeof room);
  else if (take (&next, "\x48\x83\xec") || take (&next, "\x48\x83\xc4")) /* or add $-128 */
    room = *next;
  return size + room;
}

guint64
clew_frame_pointer_derive (int memory, guint64 function, guint64 sp)
{
  guint8 code[32];
  gint64 size = pread (memory, code, sizeof code, (off_t) function) == sizeof code
                    ? read_prologue (code)
                    : -1;
  guint64 caller;
  gint32 distance;

  if (size < 0 || pread (memory, &caller, WORD, (off_t) (sp + size + WORD)) != WORD
      || pread (memory, code, 1 + sizeof distance, (off_t) (caller - 1 - sizeof distance)) <= 0)
    return 0;
  memcpy (&distance, code + 1, sizeof distance);
  return code[0] != CALL_RELATIVE || caller + distance == function ? sp + size : 0;
}
