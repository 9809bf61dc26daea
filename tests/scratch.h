/* A working folder for a test program. GTest's own isolated folders leak, which sanitizers report.
 */
#pragma once

#include <ftw.h>
#include <glib/gstdio.h>
#include <stdio.h>

static inline int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return remove (path);
}

/* Runs the tests in a new folder, which is removed afterwards. */
static inline int
run_tests_in_scratch_folder (void)
{
  g_autofree char *folder = g_dir_make_tmp ("clew-test-XXXXXX", NULL);
  int status;

  g_assert_no_errno (g_chdir (folder));
  status = g_test_run ();
  g_assert_no_errno (nftw (folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS));
  return status;
}
