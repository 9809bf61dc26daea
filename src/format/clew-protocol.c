#include "clew-protocol.h"

#include "clew-mpi-calls.h"

#include <stdlib.h>
#include <string.h>

#define WORD sizeof (uint64_t)

static const char *const trigger_names[] = {
  [CLEW_TRIGGER_BEGIN] = "BEGIN_", [CLEW_TRIGGER_END] = "END_",
  [CLEW_TRIGGER_USER] = "USER",    [CLEW_TRIGGER_BREAKPOINT] = "BREAKPOINT",
  [CLEW_TRIGGER_HOLD] = "HOLD",    [CLEW_TRIGGER_PAUSE] = "PAUSE",
  [CLEW_TRIGGER_DEATH] = "DEATH",
};

uint8_t *
clew_buffer_reserve (ClewBuffer *buffer, size_t size)
{
  if (!buffer->has_failed && buffer->length + size >= buffer->capacity)
    {
      size_t capacity = 2 * (buffer->length + size) + 1;
      uint8_t *moved = realloc (buffer->bytes, capacity);

      if (moved != NULL)
        *buffer = (ClewBuffer){ moved, buffer->length, capacity };
      buffer->has_failed = moved == NULL;
    }
  return buffer->has_failed ? NULL : buffer->bytes + buffer->length;
}

void
clew_buffer_add (ClewBuffer *buffer, const void *bytes, size_t size)
{
  uint8_t *room = size > 0 ? clew_buffer_reserve (buffer, size) : NULL;

  if (room == NULL)
    return;
  memcpy (room, bytes, size);
  buffer->length += size;
}

void
clew_buffer_add_text (ClewBuffer *buffer, const char *text)
{
  clew_buffer_add (buffer, text != NULL ? text : "", text != NULL ? strlen (text) + 1 : 1);
}

void
clew_buffer_add_message (ClewBuffer *buffer, const ClewMessage *message)
{
  ClewMessageHeader header = {
    0, CLEW_PROTOCOL_VERSION, CLEW_MAX_WORDS, message->kind, message->rank, message->serial,
  };

  while (header.n_words > 0 && message->words[header.n_words - 1] == 0)
    header.n_words--;
  header.length = header.n_words * WORD + message->size;
  buffer->has_failed |= message->size > CLEW_MAX_DATA;
  clew_buffer_add (buffer, &header, sizeof header);
  clew_buffer_add (buffer, message->words, header.n_words * WORD);
  clew_buffer_add (buffer, message->data, message->size);
}

ssize_t
clew_message_decode (const void *bytes, size_t size, ClewMessage *message)
{
  ClewMessageHeader header;
  const uint8_t *body;
  size_t words;

  if (size < sizeof header)
    return 0;
  memcpy (&header, bytes, sizeof header);
  words = header.n_words * WORD;
  if (header.version != CLEW_PROTOCOL_VERSION || header.length < words
      || header.length - words > CLEW_MAX_DATA)
    return -1;
  if (size - sizeof header < header.length)
    return 0;
  body = (const uint8_t *) bytes + sizeof header;
  *message = (ClewMessage){ header.kind, header.rank, header.serial, .data = body + words,
                            .size = header.length - words };
  memcpy (message->words, body, words < sizeof message->words ? words : sizeof message->words);
  return sizeof header + header.length;
}

const char *
clew_message_text (const ClewMessage *message, size_t offset, unsigned index)
{
  while (offset < message->size)
    {
      const char *text = (const char *) message->data + offset;
      const char *end = memchr (text, '\0', message->size - offset);

      if (end == NULL)
        break;
      if (index-- == 0)
        return text;
      offset += end + 1 - text;
    }
  return "";
}

/* Returns: word number @index of the data, or 0. */
static uint64_t
data_word (const ClewMessage *message, size_t index)
{
  uint64_t number = 0;

  if (index < message->size / WORD)
    memcpy (&number, (const uint8_t *) message->data + index * WORD, WORD);
  return number;
}

bool
clew_message_take_item (ClewMessage *list, ClewMessage *item)
{
  ssize_t length = clew_message_decode (list->data, list->size, item);

  if (length <= 0)
    return false;
  list->data = (const uint8_t *) list->data + length;
  list->size -= length;
  return true;
}

clew_module_info
clew_module_decode (const ClewMessage *item)
{
  return (clew_module_info){ clew_message_text (item, 0, 0), clew_message_text (item, 0, 1),
                             item->words[0], item->words[1], item->words[2] };
}

bool
clew_function_call_decode (const ClewMessage *message, ClewFunctionCall *call)
{
  uint64_t result = message->words[2];
  uint64_t count = message->words[3];
  unsigned n_integers = 0;
  unsigned n_reals = 0;
  unsigned n_strings = 0;

  *call = (ClewFunctionCall){ message->words[1], result != CLEW_VALUE_INTEGER };
  if (result > CLEW_VALUE_FLOAT || count > message->size / (2 * WORD))
    return false;
  for (size_t i = 0; i < count; i++)
    {
      uint64_t type = data_word (message, 2 * i);
      uint64_t bits = data_word (message, 2 * i + 1);
      bool is_real = type == CLEW_VALUE_DOUBLE || type == CLEW_VALUE_FLOAT;

      if (type > CLEW_VALUE_STRING
          || (is_real ? n_reals == CLEW_MAX_REAL_ARGUMENTS
                      : n_integers == CLEW_MAX_INTEGER_ARGUMENTS))
        return false;
      if (type == CLEW_VALUE_STRING)
        bits = (uintptr_t) clew_message_text (message, 2 * WORD * count, n_strings++);
      memcpy (is_real ? (void *) &call->reals[n_reals++] : &call->integers[n_integers++], &bits,
              WORD);
    }
  return true;
}

/* Whatever the program's locale is. */
static char
upper (char letter)
{
  return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter;
}

/* Returns: (nullable): what follows @prefix, in any case, in @text. */
static const char *
after (const char *text, const char *prefix)
{
  for (; *prefix != '\0'; text++, prefix++)
    if (upper (*text) != upper (*prefix))
      return NULL;
  return text;
}

static const char *
call_word (unsigned call)
{
  return call != 0 ? clew_mpi_calls[call].word : "any";
}

static bool
parse_call (const char *text, unsigned *call)
{
  for (*call = 0; *call < CLEW_N_MPI_CALLS; ++*call)
    {
      const char *rest = call_word (*call) != NULL ? after (text, call_word (*call)) : NULL;

      if (rest != NULL && *rest == '\0')
        return true;
    }
  return false;
}

bool
clew_trigger_parse (const char *text, ClewTrigger *trigger)
{
  for (ClewTriggerKind kind = 0; kind <= CLEW_TRIGGER_DEATH; kind++)
    {
      const char *rest = after (text, trigger_names[kind]);

      if (rest == NULL)
        continue;
      *trigger = (ClewTrigger){ kind };
      if (kind <= CLEW_TRIGGER_END)
        return parse_call (rest, &trigger->call);
      if ((kind == CLEW_TRIGGER_USER || kind == CLEW_TRIGGER_DEATH) && *rest == ':')
        trigger->name = rest + 1;
      return trigger->name != NULL || *rest == '\0';
    }
  return false;
}

void
clew_buffer_add_trigger (ClewBuffer *buffer, const ClewTrigger *trigger)
{
  const char *word = trigger->kind <= CLEW_TRIGGER_END ? call_word (trigger->call) : "";

  clew_buffer_add (buffer, trigger_names[trigger->kind], strlen (trigger_names[trigger->kind]));
  for (; *word != '\0'; word++)
    clew_buffer_add (buffer, &(char){ upper (*word) }, 1);
  if (trigger->name != NULL)
    {
      clew_buffer_add (buffer, ":", 1);
      clew_buffer_add (buffer, trigger->name, strnlen (trigger->name, CLEW_MAX_DATA / 2));
    }
  clew_buffer_add_text (buffer, "");
}

clew_client_status
clew_installation_decode (const ClewMessage *message, ClewInstallation *installation)
{
  const uint64_t *words = message->words;

  *installation = (ClewInstallation){ words[0], words[1], words[2], words[3], words[4] };
  if (words[3] > message->size / (2 * WORD) || installation->thread < CLEW_ANY_THREAD)
    return CLEW_CLIENT_INVALID;
  if ((installation->flags & ~(uint64_t) CLEW_IGNORE_NESTED) != 0)
    return CLEW_CLIENT_UNSUPPORTED;
  installation->python_file = clew_message_text (message, 2 * WORD * words[3], 1);
  if (!clew_trigger_parse (clew_message_text (message, 2 * WORD * words[3], 0),
                           &installation->trigger))
    return CLEW_CLIENT_NO_EVENT;
  return installation->flags == 0 || installation->trigger.kind == CLEW_TRIGGER_BEGIN
             ? CLEW_CLIENT_OK
             : CLEW_CLIENT_INVALID;
}
