/* What the OTF2 reader and writer share. */
#pragma once

#include "clew-otf2.h"

#include <otf2/otf2.h>

/* What OTF2 has no record for goes into properties and attributes, which other tools ignore. */
#define CLEW_OTF2_VERSION 1
#define CLEW_OTF2_VERSION_PROPERTY "CLEW::VERSION"
#define CLEW_OTF2_COMMAND_PROPERTY "CLEW::COMMAND"
#define CLEW_OTF2_UNTIMED_PROPERTY "CLEW::LOGICAL_TIME"
#define CLEW_OTF2_TAG_PROPERTY "CLEW::TAG_"             /* and a number: its name */
#define CLEW_OTF2_MULTICAST_PROPERTY "CLEW::MULTICAST_" /* and a number */
#define CLEW_OTF2_NOTE_PROPERTY "CLEW::NOTE_"           /* and "KIND_NUMBER": its text */
#define CLEW_OTF2_USER_EVENT "Clew user event"          /* a region's description */

/* References must be dense, so a communicator's own number follows this in its group's name. */
#define CLEW_OTF2_GROUP_LABEL "Clew communicator"

typedef enum
{
  CLEW_OTF2_SOURCE,
  CLEW_OTF2_POLLS,
  CLEW_OTF2_ANY_SOURCE,
  CLEW_OTF2_ANY_TAG,
  CLEW_OTF2_OPERATION,
  CLEW_OTF2_SIZES,
  CLEW_OTF2_MAYBE_WILDCARD,
  CLEW_OTF2_N_ATTRIBUTES,
} ClewOtf2Attribute;

/* The kinds of note, by the number that archives have for them. */
#define CLEW_OTF2_N_NOTE_KINDS 6
extern const ClewNoteKind clew_otf2_note_kinds[CLEW_OTF2_N_NOTE_KINDS];

extern const char *const clew_otf2_attribute_names[CLEW_OTF2_N_ATTRIBUTES];

/* Returns: (nullable): "barrier" for OTF2_COLLECTIVE_OP_BARRIER, and so on. */
const char *clew_otf2_operation_word (OTF2_CollectiveOp operation);

/* Returns: the operation that is @word or its blocking form, else OTF2_COLLECTIVE_OP_CREATE_HANDLE.
 */
OTF2_CollectiveOp clew_otf2_find_operation (const char *word);

/* Whether the blocking form of @operation is an M and its Rs. */
gboolean clew_otf2_is_multicast (OTF2_CollectiveOp operation);

/* Keeps libotf2 from printing its errors. Returns, and forgets, this thread's first one.
 * Returns: (transfer none) (nullable) */
const char *clew_otf2_take_error (void);
