/* Reads from a module's unwind tables how to get from one frame to its caller's. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Where a frame ends. That is the stack pointer that its caller had, which DWARF calls the CFA. */
typedef enum
{
  CLEW_CFA_FROM_SP,   /* at the stack pointer plus .cfa_offset: its size is fixed */
  CLEW_CFA_FROM_FP,   /* at the frame pointer plus .cfa_offset */
  CLEW_CFA_REALIGNED, /* that word holds the CFA, and the frame pointer points to the caller's */
  CLEW_CFA_OTHER,     /* only a full unwinder can tell, as for the frame of a signal */
  CLEW_CFA_OUTERMOST, /* it has no caller */
  CLEW_CFA_UNKNOWN,   /* its code has no unwind tables */
} ClewCfaKind;

/* The return address is the word below the CFA. A frame of fixed size holds all that is read. */
typedef struct
{
  int32_t cfa_offset;
  int16_t fp_offset; /* from the CFA to the caller's frame pointer; 0 if that is still in place */
  uint8_t kind;      /* ClewCfaKind */
} ClewUnwindRule;

/* Returns: the rule for the frame that @return_address leads back into. */
ClewUnwindRule clew_unwind_rule_find (const void *return_address);
