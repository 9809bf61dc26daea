#include "clew-monitor-log.h"

#include "clew-csv.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#define FIGURE(name, field, format)                                                                \
  {                                                                                                \
    name, G_STRUCT_OFFSET (clew_figures, field), format                                            \
  }

static const struct
{
  const char *name;
  glong offset;
  const char *format;
} figures[] = {
  FIGURE ("cpu_min", cpu.min, "%.3f"),
  FIGURE ("cpu_mean", cpu.mean, "%.3f"),
  FIGURE ("cpu_max", cpu.max, "%.3f"),
  FIGURE ("memory_min", memory.min, "%.0f"),
  FIGURE ("memory_mean", memory.mean, "%.0f"),
  FIGURE ("memory_max", memory.max, "%.0f"),
  FIGURE ("computing", computing, "%.3f"),
  FIGURE ("communicating", communicating, "%.3f"),
  FIGURE ("waiting", waiting, "%.3f"),
  FIGURE ("calls", calls, "%.1f"),
  FIGURE ("sent_messages", sent.messages, "%.1f"),
  FIGURE ("sent_bytes", sent.bytes, "%.0f"),
  FIGURE ("received_messages", received.messages, "%.1f"),
  FIGURE ("received_bytes", received.bytes, "%.0f"),
  FIGURE ("collective_messages", collective.messages, "%.1f"),
  FIGURE ("collective_bytes", collective.bytes, "%.0f"),
};

struct _ClewMonitorLog
{
  char *path;
  int fd;
};

static gboolean
append (const ClewMonitorLog *log, const GString *text, GError **error)
{
  off_t length = lseek (log->fd, 0, SEEK_END);

  for (gsize done = 0; done < text->len;)
    {
      ssize_t size = write (log->fd, text->str + done, text->len - done);

      if (size < 0 && errno != EINTR)
        {
          clew_fail_to_write (log->path, errno, error);
          /* Half a row would spoil the next one too. */
          while (done > 0 && length >= 0 && ftruncate (log->fd, length) != 0 && errno == EINTR)
            continue;
          return FALSE;
        }
      done += MAX (size, 0);
    }
  return TRUE;
}

static GString *
make_header (void)
{
  GString *header = g_string_new ("time,job,rank,host,state,call,file,line,nice");

  for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
    g_string_append_printf (header, ",%s", figures[i].name);
  return g_string_append (header,
                          ",host_load,host_memory,host_available,host_received,host_sent\r\n");
}

static gboolean
starts_with (const char *path, const GString *header)
{
  g_autofree char *start = g_malloc0 (header->len + 1);
  int fd = open (path, O_RDONLY | O_CLOEXEC);
  gboolean is_read = fd >= 0 && read (fd, start, header->len) > 0;

  if (fd >= 0)
    close (fd);
  return is_read && g_str_equal (start, header->str);
}

ClewMonitorLog *
clew_monitor_log_open (const char *path, GError **error)
{
  g_autoptr (ClewMonitorLog) log = g_new (ClewMonitorLog, 1);
  g_autoptr (GString) header = make_header ();
  struct stat status;

  log->path = g_strdup (path);
  log->fd = open (path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (log->fd < 0 || fstat (log->fd, &status) != 0)
    clew_fail_to_write (log->path, errno, error);
  else if (status.st_size == 0 || !S_ISREG (status.st_mode))
    return append (log, header, error) ? g_steal_pointer (&log) : NULL;
  else if (starts_with (path, header))
    return g_steal_pointer (&log);
  else
    g_set_error (error, G_IO_ERROR, G_IO_ERROR_EXISTS,
                 _ ("%s holds something other than a monitor's log, so it is left alone"), path);
  return NULL;
}

void
clew_monitor_log_free (ClewMonitorLog *log)
{
  if (log->fd >= 0)
    close (log->fd);
  g_free (log->path);
  g_free (log);
}

/* Each of these starts with the comma before its field. What is not known stays empty. */
static void
add_text (GString *out, const char *text)
{
  g_string_append_c (out, ',');
  if (text != NULL)
    clew_csv_append_text (out, text);
}

static void
add_number (GString *out, gboolean is_known, const char *format, double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append_c (out, ',');
  if (is_known)
    g_string_append (out, g_ascii_formatd (text, sizeof text, format, number));
}

static void
add_row (GString *out, const ClewSample *sample, guint32 number)
{
  const ClewRankSample *rank = &sample->ranks[number];
  gboolean has_figures = clew_rank_sample_has_figures (rank);
  ClewHostSample host = rank->host_index != CLEW_NONE ? *clew_sample_host (sample, rank->host_index)
                                                      : (ClewHostSample){ 0 };

  g_string_append_printf (out, "%" G_GINT64_FORMAT ".%03d", sample->time / G_USEC_PER_SEC,
                          (int) (sample->time / 1000 % 1000));
  add_text (out, sample->job);
  add_number (out, TRUE, "%.0f", number);
  add_text (out, rank->host);
  add_text (out, clew_rank_state_name (rank->state));
  add_text (out, clew_rank_sample_get_call (rank));
  add_text (out, rank->site.file);
  add_number (out, rank->site.line > 0, "%.0f", rank->site.line);
  add_number (out, has_figures, "%.0f", rank->nice);
  for (gsize i = 0; i < G_N_ELEMENTS (figures); i++)
    add_number (out, has_figures, figures[i].format,
                G_STRUCT_MEMBER (double, &rank->figures, figures[i].offset));
  add_number (out, host.is_known, "%.2f", host.load);
  add_number (out, host.is_known, "%.0f", (double) host.memory);
  add_number (out, host.is_known, "%.0f", (double) host.available);
  add_number (out, host.is_known, "%.0f", host.received);
  add_number (out, host.is_known, "%.0f", host.sent);
  g_string_append (out, "\r\n");
}

gboolean
clew_monitor_log_add (ClewMonitorLog *log, const ClewSample *sample, GError **error)
{
  g_autoptr (GString) rows = g_string_new (NULL);

  for (guint32 rank = 0; rank < sample->n_ranks; rank++)
    add_row (rows, sample, rank);
  return append (log, rows, error);
}
