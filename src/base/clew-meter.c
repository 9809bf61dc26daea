#include "clew-meter.h"

typedef struct
{
  GMutex mutex;
  ClewMeterReading reading;
  guint64 done;
  guint64 total;
  ClewMeterFunc changed;
  gpointer data;
} Meter;

#define KEY "clew-meter"

char *
clew_meter_reading_to_text (ClewMeterReading reading)
{
  if (reading.stage == NULL)
    return g_strdup ("");
  /* Translators: what is being done, and how far that has come. */
  return g_strdup_printf (_ ("%s: %u%%"), reading.stage, reading.percent);
}

static void
free_meter (gpointer meter)
{
  g_mutex_clear (&((Meter *) meter)->mutex);
  g_free (meter);
}

void
clew_meter_attach (GCancellable *cancellable, ClewMeterFunc changed, gpointer data)
{
  Meter *meter = g_new (Meter, 1);

  *meter = (Meter){ .changed = changed, .data = data };
  g_mutex_init (&meter->mutex);
  g_object_set_data_full (G_OBJECT (cancellable), KEY, meter, free_meter);
}

/* Returns: (transfer none) (nullable) */
static Meter *
lock_meter (GCancellable *cancellable)
{
  Meter *meter = cancellable != NULL ? g_object_get_data (G_OBJECT (cancellable), KEY) : NULL;

  if (meter != NULL)
    g_mutex_lock (&meter->mutex);
  return meter;
}

ClewMeterReading
clew_meter_read (GCancellable *cancellable)
{
  Meter *meter = lock_meter (cancellable);
  ClewMeterReading reading = { NULL };

  if (meter != NULL)
    {
      reading = meter->reading;
      g_mutex_unlock (&meter->mutex);
    }
  return reading;
}

static void
announce (Meter *meter, ClewMeterReading reading)
{
  meter->reading = reading;
  if (meter->changed != NULL)
    meter->changed (reading, meter->data);
}

void
clew_meter_begin (GCancellable *cancellable, const char *stage, guint64 total)
{
  Meter *meter = lock_meter (cancellable);

  if (meter == NULL)
    return;
  meter->done = 0;
  meter->total = total;
  announce (meter, (ClewMeterReading){ stage, 0 });
  g_mutex_unlock (&meter->mutex);
}

/* Work may go back, as a search does, or outgrow its total. The reading does neither. */
static gboolean
move (GCancellable *cancellable, guint64 amount, gboolean adds)
{
  Meter *meter = lock_meter (cancellable);

  if (meter != NULL)
    {
      guint percent;

      meter->done = MIN ((adds ? meter->done : 0) + amount, meter->total);
      percent = meter->done * 100 / MAX (meter->total, 1);
      if (percent > meter->reading.percent)
        announce (meter, (ClewMeterReading){ meter->reading.stage, percent });
      g_mutex_unlock (&meter->mutex);
    }
  return !g_cancellable_is_cancelled (cancellable);
}

gboolean
clew_meter_advance (GCancellable *cancellable, guint64 amount)
{
  return move (cancellable, amount, TRUE);
}

gboolean
clew_meter_reach (GCancellable *cancellable, guint64 done)
{
  return move (cancellable, done, FALSE);
}
