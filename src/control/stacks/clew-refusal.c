#include "clew-refusal.h"

#include "clew-proc.h"

#include <errno.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

static const char *
name_user (uid_t user)
{
  g_autofree char *number = g_strdup_printf ("#%u", user);
  struct passwd entry;
  struct passwd *found = NULL;
  char room[4096];

  getpwuid_r (user, &entry, room, sizeof room, &found);
  return clew_intern (found != NULL ? found->pw_name : number);
}

/* A tracer is a thread, but the user knows it by its process. */
static ClewRefusal
name_tracer (pid_t thread)
{
  g_autofree char *status = clew_proc_read (thread, "status");
  ClewProcStat tracer = { thread, .name = "?" };

  clew_proc_read_stat (clew_proc_status_get (status, "Tgid"), &tracer);
  return (ClewRefusal){ CLEW_REFUSAL_TRACED, tracer.pid, clew_intern (tracer.name) };
}

static int
read_yama_scope (void)
{
  g_autofree char *text = NULL;

  return g_file_get_contents ("/proc/sys/kernel/yama/ptrace_scope", &text, NULL, NULL) ? atoi (text)
                                                                                       : 0;
}

ClewRefusal
clew_refusal_diagnose (pid_t thread, int code)
{
  g_autofree char *status = clew_proc_read (thread, "status");
  g_autofree char *environment = NULL;
  gint64 user = clew_proc_status_get (status, "Uid");
  int scope = read_yama_scope ();

  if (status == NULL || code == ESRCH || code == ENOENT || strstr (status, "\nState:\tZ") != NULL)
    return (ClewRefusal){ CLEW_REFUSAL_ENDED };
  if (code != EPERM && code != EACCES)
    return (ClewRefusal){ CLEW_REFUSAL_ERROR, code };
  /* Yama leaves the environment open to those who have a right to the process. */
  environment = clew_proc_read (thread, "environ");
  if (environment == NULL && user != getuid ())
    return (ClewRefusal){ CLEW_REFUSAL_OTHER_USER, .name = name_user (user) };
  if (environment == NULL)
    return (ClewRefusal){ CLEW_REFUSAL_PRIVILEGED };
  if (clew_proc_status_get (status, "TracerPid") > 0)
    return name_tracer (clew_proc_status_get (status, "TracerPid"));
  if (scope > 0)
    return (ClewRefusal){ CLEW_REFUSAL_YAMA, scope };
  return (ClewRefusal){ CLEW_REFUSAL_ERROR, code };
}

char *
clew_refusal_to_text (ClewRefusal refusal)
{
  const char *name = refusal.name != NULL ? refusal.name : "?";

  switch (refusal.kind)
    {
    case CLEW_REFUSAL_ENDED:
      return g_strdup (_ ("the process has ended"));
    case CLEW_REFUSAL_OTHER_USER:
      return g_strdup_printf (
          _ ("the process belongs to the user %s, so ptrace is forbidden; run Clew as that user"),
          name);
    case CLEW_REFUSAL_TRACED:
      return g_strdup_printf (_ ("the process is already traced by %s (process %u), and ptrace "
                                 "allows one tracer; detach that first"),
                              name, refusal.number);
    case CLEW_REFUSAL_PRIVILEGED:
      return g_strdup (_ ("the process has privileges that Clew lacks, or has made itself "
                          "undumpable, so ptrace is forbidden; run Clew as root"));
    case CLEW_REFUSAL_YAMA:
      if (refusal.number == 1)
        return g_strdup (_ ("Yama forbids ptrace (kernel.yama.ptrace_scope is 1); run Clew as "
                            "root, or \"sudo sysctl kernel.yama.ptrace_scope=0\", or start the "
                            "job under \"clew record --monitor-only\""));
      if (refusal.number == 2)
        return g_strdup (_ ("Yama allows ptrace only to root (kernel.yama.ptrace_scope is 2); run "
                            "Clew as root, or \"sudo sysctl kernel.yama.ptrace_scope=0\""));
      return g_strdup (
          _ ("Yama forbids all ptrace until the next boot (kernel.yama.ptrace_scope "
             "is 3); \"clew record --watchdog\" keeps the stacks of a job that hangs"));
    default:
      return g_strdup_printf (_ ("ptrace failed (%s); a container needs the capability "
                                 "SYS_PTRACE, and SELinux needs deny_ptrace off"),
                              g_strerror ((int) refusal.number));
    }
}
