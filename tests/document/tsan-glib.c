/* Tells ThreadSanitizer which order GLib promises. GLib is not instrumented and locks with futexes,
 * so the sanitizer cannot see that by itself. The linker's --wrap sends the calls here. */

#include <gio/gio.h>
#include <sanitizer/tsan_interface.h>

#define WRAP(name) __typeof__ (name) __real_##name, __wrap_##name

WRAP (g_mutex_lock);
WRAP (g_mutex_unlock);
WRAP (g_task_run_in_thread);
WRAP (g_task_return_boolean);
WRAP (g_task_return_error);
WRAP (g_task_propagate_boolean);

const char *__tsan_default_suppressions (void);

#define FUNCTION_KEY "tsan-function"

/* All that it sees of GLib's own memory are calls such as memset, without the locks round them. */
const char *
__tsan_default_suppressions (void)
{
  return "called_from_lib:libglib-2.0.so\n"
         "called_from_lib:libgobject-2.0.so\n"
         "called_from_lib:libgio-2.0.so\n";
}

void
__wrap_g_mutex_lock (GMutex *mutex)
{
  __real_g_mutex_lock (mutex);
  __tsan_acquire (mutex);
}

void
__wrap_g_mutex_unlock (GMutex *mutex)
{
  __tsan_release (mutex);
  __real_g_mutex_unlock (mutex);
}

static void
enter_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GTaskThreadFunc function = g_object_get_data (G_OBJECT (task), FUNCTION_KEY);

  __tsan_acquire (task);
  function (task, source, data, cancellable);
}

void
__wrap_g_task_run_in_thread (GTask *task, GTaskThreadFunc function)
{
  g_object_set_data (G_OBJECT (task), FUNCTION_KEY, function);
  __tsan_release (task);
  __real_g_task_run_in_thread (task, enter_thread);
}

void
__wrap_g_task_return_boolean (GTask *task, gboolean result)
{
  __tsan_release (task);
  __real_g_task_return_boolean (task, result);
}

void
__wrap_g_task_return_error (GTask *task, GError *error)
{
  __tsan_release (task);
  __real_g_task_return_error (task, error);
}

gboolean
__wrap_g_task_propagate_boolean (GTask *task, GError **error)
{
  __tsan_acquire (task);
  return __real_g_task_propagate_boolean (task, error);
}
