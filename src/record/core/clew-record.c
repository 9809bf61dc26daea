#include "clew-record.h"

#include <string.h>

void
clew_record_append_text (ClewRecord *record, const char *text)
{
  size_t length = text != NULL ? strnlen (text, CLEW_MAX_TEXT) : 0;

  clew_record_append (record, length);
  for (size_t done = 0; done < length; done += sizeof (ClewWord))
    {
      ClewWord word = 0;

      memcpy (&word, text + done, length - done < sizeof word ? length - done : sizeof word);
      clew_record_append (record, word);
    }
}
