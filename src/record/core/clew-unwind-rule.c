/* A function's entry in .eh_frame (its FDE) is a little program that says, instruction by
 * instruction, where the frame ends and where the caller's registers are. Its first steps are
 * shared, in a CIE. For a function that begins with `push %rbp; mov %rsp,%rbp`:
 *
 *   def_cfa rsp+8, offset rip-8                         the CIE
 *   advance 1, def_cfa_offset 16, offset rbp-16         after the push
 *   advance 3, def_cfa_register rbp                     after the move
 *
 * libgcc finds the entry, but keeps to itself what it reads there. So the program is run here, up
 * to the call, for the two registers that a backtrace needs. Whatever is out of the ordinary is
 * left to libgcc. */
#include "clew-unwind-rule.h"

#include <dwarf.h>
#include <stddef.h>
#include <string.h>

#ifdef __x86_64__

#define FP_REGISTER 6
#define SP_REGISTER 7
#define RETURN_REGISTER 16
#define NO_REGISTER UINT64_MAX

#define MAX_REMEMBERED 8

/* The low bits of the three short instructions hold an operand. */
#define OPERAND_MASK 0x3f

typedef struct
{
  const void *text;
  const void *data;
  const void *function;
} Bases;

/* Part of libgcc's interface, though of none of its headers. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
const void *_Unwind_Find_FDE (const void *address, Bases *bases);

typedef struct
{
  const uint8_t *next;
  const uint8_t *end;
} Bytes;

/* Where the caller's value of a register is. */
typedef struct
{
  enum
  {
    IN_PLACE,
    AT_CFA, /* plus .offset */
    AT_FP,
    UNDEFINED,
    ELSEWHERE,
  } kind;
  int64_t offset;
} Location;

typedef struct
{
  uint64_t cfa_register;
  int64_t cfa_offset;
  bool is_cfa_indirect;
  Location fp, sp, return_address;
  Location other; /* takes what is said of the remaining registers */
} Row;

typedef struct
{
  uint64_t code_factor;
  int64_t data_factor;
  uintptr_t position;
  uintptr_t target;
  Row row;
  Row initial;
  Row remembered[MAX_REMEMBERED];
  int n_remembered;
} Machine;

static uint64_t
take_fixed (Bytes *bytes, size_t size)
{
  uint64_t value = 0;

  memcpy (&value, bytes->next, size);
  bytes->next += size;
  return value;
}

static uint64_t
take_unsigned (Bytes *bytes)
{
  uint64_t value = 0;
  unsigned shift = 0;

  do
    value |= (uint64_t) (*bytes->next & 0x7f) << shift;
  while (*bytes->next++ & 0x80 && (shift += 7) < 64);
  return value;
}

static int64_t
take_signed (Bytes *bytes)
{
  const uint8_t *start = bytes->next;
  uint64_t value = take_unsigned (bytes);
  size_t n_bits = 7 * (size_t) (bytes->next - start);

  if (n_bits < 64 && bytes->next[-1] & 0x40)
    value |= UINT64_MAX << n_bits;
  return (int64_t) value;
}

static Bytes
take_block (Bytes *bytes, uint64_t length)
{
  bytes->next += length;
  return (Bytes){ bytes->next - length, bytes->next };
}

/* Returns: the size of a pointer in that @encoding, or 0 if it has no fixed one. */
static size_t
pointer_size (uint8_t encoding)
{
  static const uint8_t sizes[8] = {
    [DW_EH_PE_absptr] = 8, [DW_EH_PE_udata2] = 2, [DW_EH_PE_udata4] = 4, [DW_EH_PE_udata8] = 8
  };

  return (encoding & 0x70) == DW_EH_PE_aligned ? 0 : sizes[encoding % 8];
}

static Location *
locate (Row *row, uint64_t number)
{
  switch (number)
    {
    case FP_REGISTER:
      return &row->fp;
    case SP_REGISTER:
      return &row->sp;
    case RETURN_REGISTER:
      return &row->return_address;
    default:
      return &row->other;
    }
}

/* GCC describes a realigned frame by two expressions, which both begin with the frame pointer. */
static bool
take_fp_offset (Bytes *expression, int64_t *offset)
{
  if (take_fixed (expression, 1) != DW_OP_breg0 + FP_REGISTER)
    return false;
  *offset = take_signed (expression);
  return true;
}

static void
define_cfa_by_expression (Row *row, Bytes expression)
{
  row->is_cfa_indirect = take_fp_offset (&expression, &row->cfa_offset)
                         && expression.next + 1 == expression.end
                         && *expression.next == DW_OP_deref;
  row->cfa_register = NO_REGISTER;
}

static Location
locate_by_expression (Bytes expression)
{
  int64_t offset;

  if (take_fp_offset (&expression, &offset) && offset == 0 && expression.next == expression.end)
    return (Location){ AT_FP };
  return (Location){ ELSEWHERE };
}

/* Runs an instruction whose first operand is the register @number. Returns: whether it is known. */
static bool
step_register (Machine *machine, uint8_t instruction, uint64_t number, Bytes *program)
{
  Row *row = &machine->row;
  Location *location = locate (row, number);

  switch (instruction)
    {
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_register:
      if (instruction == DW_CFA_def_cfa)
        row->cfa_offset = (int64_t) take_unsigned (program);
      else if (instruction == DW_CFA_def_cfa_sf)
        row->cfa_offset = take_signed (program) * machine->data_factor;
      else if (row->cfa_register == NO_REGISTER)
        return false;
      row->cfa_register = number;
      row->is_cfa_indirect = false;
      return true;
    case DW_CFA_offset_extended:
      *location = (Location){ AT_CFA, (int64_t) take_unsigned (program) * machine->data_factor };
      return true;
    case DW_CFA_offset_extended_sf:
      *location = (Location){ AT_CFA, take_signed (program) * machine->data_factor };
      return true;
    case DW_CFA_expression:
      *location = locate_by_expression (take_block (program, take_unsigned (program)));
      return true;
    case DW_CFA_restore_extended:
      *location = *locate (&machine->initial, number);
      return true;
    case DW_CFA_same_value:
      location->kind = IN_PLACE;
      return true;
    case DW_CFA_undefined:
      location->kind = UNDEFINED;
      return true;
    case DW_CFA_register:
      take_unsigned (program);
      location->kind = ELSEWHERE;
      return true;
    default:
      return false;
    }
}

/* Returns: whether the next instruction is known. */
static bool
step (Machine *machine, Bytes *program)
{
  uint8_t instruction = take_fixed (program, 1);
  uint8_t operand = instruction & OPERAND_MASK;

  switch (instruction > OPERAND_MASK ? instruction - operand : instruction)
    {
    case DW_CFA_nop:
      return true;
    case DW_CFA_GNU_args_size:
      take_unsigned (program);
      return true;
    case DW_CFA_advance_loc:
      machine->position += operand * machine->code_factor;
      return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
      machine->position +=
          take_fixed (program, 1 << (instruction - DW_CFA_advance_loc1)) * machine->code_factor;
      return true;
    case DW_CFA_def_cfa_offset:
      machine->row.cfa_offset = (int64_t) take_unsigned (program);
      return machine->row.cfa_register != NO_REGISTER;
    case DW_CFA_def_cfa_expression:
      define_cfa_by_expression (&machine->row, take_block (program, take_unsigned (program)));
      return true;
    case DW_CFA_remember_state:
      if (machine->n_remembered == MAX_REMEMBERED)
        return false;
      machine->remembered[machine->n_remembered++] = machine->row;
      return true;
    case DW_CFA_restore_state:
      if (machine->n_remembered == 0)
        return false;
      machine->row = machine->remembered[--machine->n_remembered];
      return true;
    case DW_CFA_offset:
      return step_register (machine, DW_CFA_offset_extended, operand, program);
    case DW_CFA_restore:
      return step_register (machine, DW_CFA_restore_extended, operand, program);
    default:
      return step_register (machine, instruction, take_unsigned (program), program);
    }
}

static bool
run (Machine *machine, Bytes program)
{
  while (program.next < program.end && machine->position < machine->target)
    if (!step (machine, &program))
      return false;
  return true;
}

/* Returns: what follows the length of the CIE or FDE at @start. */
static Bytes
open_entry (const uint8_t *start)
{
  Bytes bytes = { start };

  return take_block (&bytes, take_fixed (&bytes, 4));
}

/* Each of a CIE's @letters stands for something in its @data.
 * Returns: the size of the addresses in its FDEs; 0 for a signal's frame, and what is unknown. */
static size_t
read_augmentation (const char *letters, Bytes data)
{
  size_t address_size = sizeof (void *);

  for (; *letters != '\0'; letters++)
    {
      size_t size;

      if (strchr ("LPR", *letters) == NULL)
        return 0;
      size = pointer_size (take_fixed (&data, 1));
      if (*letters != 'L' && size == 0)
        return 0;
      if (*letters == 'P')
        data.next += size;
      else if (*letters == 'R')
        address_size = size;
    }
  return address_size;
}

static bool
run_entry (Machine *machine, const uint8_t *start)
{
  Bytes fde = open_entry (start);
  Bytes cie = open_entry (start + 4 - take_fixed (&fde, 4));
  const char *letters;
  size_t address_size;

  cie.next += 4 + 1; /* its mark and its version */
  letters = (const char *) cie.next;
  cie.next += strlen (letters) + 1;
  if (letters[0] != 'z')
    return false;
  machine->code_factor = take_unsigned (&cie);
  machine->data_factor = take_signed (&cie);
  if (take_fixed (&cie, 1) != RETURN_REGISTER)
    return false;
  address_size = read_augmentation (letters + 1, take_block (&cie, take_unsigned (&cie)));
  if (address_size == 0 || !run (machine, cie))
    return false;
  machine->initial = machine->row;

  fde.next += 2 * address_size; /* the function's start and length */
  take_block (&fde, take_unsigned (&fde));
  return run (machine, fde);
}

static ClewCfaKind
classify (const Row *row)
{
  bool is_fp_in_frame =
      row->fp.kind == AT_CFA && row->fp.offset < -8 && row->fp.offset >= INT16_MIN;

  if (row->return_address.kind == UNDEFINED)
    return CLEW_CFA_OUTERMOST;
  if (row->return_address.kind != AT_CFA || row->return_address.offset != -8
      || row->sp.kind != IN_PLACE || row->cfa_offset != (int32_t) row->cfa_offset)
    return CLEW_CFA_OTHER;
  if (row->is_cfa_indirect)
    return row->fp.kind == AT_FP ? CLEW_CFA_REALIGNED : CLEW_CFA_OTHER;
  if (row->fp.kind != IN_PLACE && !is_fp_in_frame)
    return CLEW_CFA_OTHER;
  if (row->cfa_register == SP_REGISTER && row->cfa_offset >= (is_fp_in_frame ? -row->fp.offset : 8))
    return CLEW_CFA_FROM_SP;
  return row->cfa_register == FP_REGISTER ? CLEW_CFA_FROM_FP : CLEW_CFA_OTHER;
}

ClewUnwindRule
clew_unwind_rule_find (const void *return_address)
{
  Machine machine = { .target = (uintptr_t) return_address, .row.cfa_register = NO_REGISTER };
  const Row *row = &machine.row;
  Bases bases;
  /* A call that never returns may be the last instruction of its function. */
  const uint8_t *fde = _Unwind_Find_FDE ((const void *) (machine.target - 1), &bases);

  if (fde == NULL)
    return (ClewUnwindRule){ .kind = CLEW_CFA_UNKNOWN };
  machine.position = (uintptr_t) bases.function;
  if (!run_entry (&machine, fde))
    return (ClewUnwindRule){ .kind = CLEW_CFA_OTHER };
  return (ClewUnwindRule){ (int32_t) row->cfa_offset,
                           (int16_t) (row->fp.kind == AT_CFA ? row->fp.offset : 0),
                           classify (row) };
}

#else

ClewUnwindRule
clew_unwind_rule_find (const void *return_address)
{
  return (ClewUnwindRule){ .kind = CLEW_CFA_OTHER };
}

#endif
