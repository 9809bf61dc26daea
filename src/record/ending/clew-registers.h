/* Reads the registers of code that a signal interrupted. */
#pragma once

#include "clew-ends.h"
#include "clew-sites.h"

#include <string.h>
#include <ucontext.h>

#if defined(__x86_64__)
#define CLEW_PC(context) ((context)->uc_mcontext.gregs[REG_RIP])
#define CLEW_SP(context) ((context)->uc_mcontext.gregs[REG_RSP])
#elif defined(__aarch64__)
#define CLEW_PC(context) ((context)->uc_mcontext.pc)
#define CLEW_SP(context) ((context)->uc_mcontext.sp)
#elif defined(__powerpc64__)
#define CLEW_PC(context) ((context)->uc_mcontext.gp_regs[32])
#define CLEW_SP(context) ((context)->uc_mcontext.gp_regs[1])
#elif defined(__riscv)
#define CLEW_PC(context) ((context)->uc_mcontext.__gregs[REG_PC])
#define CLEW_SP(context) ((context)->uc_mcontext.__gregs[REG_SP])
#else
#error "say where this processor keeps its program counter and stack pointer"
#endif

/* Returns: the interrupted frame, as clew_unwind_from names it. */
static inline const void *
clew_registers_frame (const ucontext_t *context)
{
  return (const void *) (CLEW_PC (context) + 1);
}

static inline uintptr_t
clew_registers_stack (const ucontext_t *context)
{
  return CLEW_SP (context);
}

/* Takes @context back into the call instruction that has just jumped. Returns: whether it could. */
static inline bool
clew_registers_undo_call (ucontext_t *context)
{
#ifdef __x86_64__
  const char *caller;

  memcpy (&caller, (const void *) CLEW_SP (context), sizeof caller);
  if (!clew_sites_is_code (caller))
    return false;
  CLEW_PC (context) = (greg_t) (caller - 1);
  CLEW_SP (context) += sizeof caller;
  return true;
#else
  return false;
#endif
}

/* Returns: whether the thread was asleep as clew_thread_is_blocked means it, and nothing has woken
 * it since. The kernel leaves such a thread at its system call, to make that again. */
static inline bool
clew_registers_is_blocked (const ucontext_t *context)
{
#ifdef __x86_64__
  const greg_t *registers = context->uc_mcontext.gregs;

  return clew_syscall_blocks (registers[REG_RAX], registers[REG_RSI], registers[REG_R10])
         && memcmp ((const void *) registers[REG_RIP], "\x0f\x05", 2) == 0
         && *(const uint32_t *) registers[REG_RDI] == (uint32_t) registers[REG_RDX];
#else
  return false;
#endif
}
