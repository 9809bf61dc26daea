#include "clew-cython.h"
#include "clew-user-site.h"

#define USR "/usr/lib/x86_64-linux-gnu/"

static void
test_owners (void)
{
  static const struct
  {
    const char *file;
    const char *module;
    ClewOwner owner;
  } cases[] = {
    { "/home/a/app.c", "/home/a/app", CLEW_OWNER_USER },
    { "/usr/src/app/app.c", "/usr/src/app/app", CLEW_OWNER_USER },
    { "/home/a/lib/halo.c", "/home/a/lib/libmpi_helpers.so", CLEW_OWNER_USER },
    { "/home/a/conda/work/run.py", NULL, CLEW_OWNER_USER },
    { "./src/vec/rvector.c", USR "libpetsc_real.so.3.18", CLEW_OWNER_INSTALLED },
    { "/home/a/petsc/rvector.c", "/home/a/petsc/debug/lib/libpetsc.so.3.20", CLEW_OWNER_INSTALLED },
    { "/b/solve.c", "/apps/solver/2.1/lib/libsolver.so", CLEW_OWNER_INSTALLED },
    { "/usr/include/boost/mpi.hpp", "/home/a/app", CLEW_OWNER_INSTALLED },
    { "/b/h5.c", "/home/a/miniforge3/envs/x/lib/libhdf5.so", CLEW_OWNER_INSTALLED },
    { "/b/h5.c", "/sw/spack/opt/spack/linux/hdf5-1.14/lib/libhdf5.so", CLEW_OWNER_INSTALLED },
    { "/tmp/a/spack-stage/hdf5/h5.c", "/home/a/static", CLEW_OWNER_INSTALLED },
    { "/b/h5.c", "/sw/easybuild/software/HDF5/1.14/lib/libhdf5.so", CLEW_OWNER_INSTALLED },
    { "/home/a/venv/lib/python3.12/site-packages/h5py/files.py", NULL, CLEW_OWNER_INSTALLED },
    { "/opt/py/lib/python3.12/contextlib.py", NULL, CLEW_OWNER_RUNTIME },
    { "<frozen runpy>", NULL, CLEW_OWNER_RUNTIME },
    { "/opt/gcc/include/c++/12/thread", "/home/a/app", CLEW_OWNER_RUNTIME },
    { "./csu/libc-start.c", USR "libc.so.6", CLEW_OWNER_RUNTIME },
    { NULL, "/usr/bin/python3.11", CLEW_OWNER_RUNTIME },
    { "/home/a/ompi/send.c", "/home/a/mpi/lib/libmpi.so.40.30.4", CLEW_OWNER_MPI },
    { NULL, USR "openmpi/lib/openmpi3/mca_pml_ob1.so", CLEW_OWNER_MPI },
    { "/src/clew/clew-shim.c", "/home/a/clew/libclew-shim.so", CLEW_OWNER_MPI },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_test_message ("%s in %s", cases[i].file, cases[i].module);
      g_assert_cmpint (clew_site_owner (&(ClewSite){ cases[i].file, "f", cases[i].module, 1 }), ==,
                       cases[i].owner);
    }
}

static void
assert_choice (const ClewSite *frames, guint n_frames, guint wanted, const char *wanted_entry)
{
  const char *entry;

  g_assert_cmpuint (clew_frames_choose (frames, n_frames, &entry), ==, wanted);
  g_assert_cmpstr (entry, ==, wanted_entry);
}

static void
test_choice (void)
{
  ClewSite frames[] = {
    { NULL, "PMPI_Allreduce", USR "libmpi.so.40" },
    { NULL, NULL, USR "libpetsc.so" },
    { "./rvector.c", "VecNorm", USR "libpetsc.so", 200 },
    { "/home/a/solver.c", "solve", "/home/a/app", 88 },
    { "/home/a/main.c", "main", "/home/a/app", 5 },
    { NULL, "__libc_start_main", USR "libc.so.6" },
    { NULL, NULL, "/home/a/app" },
  };

  assert_choice (frames, 7, 3, "VecNorm");
  assert_choice (frames + 3, 4, 0, NULL);
  assert_choice (frames + 5, 2, 2, NULL);
  frames[3] = (ClewSite){ NULL, "solve", "/home/a/app" };
  assert_choice (frames, 7, 4, "solve");
  frames[4] = (ClewSite){ NULL, "main", "/home/a/app" };
  assert_choice (frames, 7, 3, "VecNorm");
  frames[2] = frames[1];
  assert_choice (frames, 7, 3, "libpetsc.so");
}

static void
test_installed_program (void)
{
  const ClewSite frames[] = {
    { NULL, "VecNorm", USR "libpetsc.so" },
    { NULL, "Comm::forward", USR "liblammps.so.0" },
    { NULL, "Input::file", USR "liblammps.so.0" },
    { "./main.cpp", "main", "/usr/bin/lmp", 77 },
  };

  assert_choice (frames, 4, 1, "VecNorm");
  assert_choice (frames + 1, 3, 0, NULL);
  assert_choice (frames + 3, 1, 0, NULL);
}

static void
test_cython (void)
{
  static const char *const names[][2] = {
    { "__pyx_pw_6mpi4py_3MPI_4Comm_281bcast", "Comm.bcast" },
    { "__pyx_pw_6mpi4py_3MPI_4Comm_3Get_size", "Comm.Get_size" },
    { "__pyx_pf_6mpi4py_3MPI_7Request_Wait", "Request.Wait" },
    { "__pyx_pf_8petsc4py_5PETSc_3Vec_3set_up", "Vec.set_up" },
    { "__pyx_f_6mpi4py_3MPI_PyMPI_bcast", "MPI.PyMPI_bcast" },
    { "__pyx_pw_4h5py_3h5f_3create", "h5f.create" },
    { "__pyx_pw_99999999999999999999999x", "__pyx_pw_99999999999999999999999x" },
    { "__pyx_pymod_exec_MPI", "__pyx_pymod_exec_MPI" },
    { "VecNorm", "VecNorm" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    g_assert_cmpstr (clew_demangle_cython (clew_intern (names[i][0])), ==, names[i][1]);
}

static ClewOwner
owner_of_function (const char *function)
{
  return clew_site_owner (&(ClewSite){ "/home/a/app.cc", function, "/home/a/app", 1 });
}

static void
test_templates (void)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  g_auto (GStrv) words = g_strsplit ("clew --library sum --library Halo::*", " ", -1);

  g_option_context_add_main_entries (context, clew_library_options, NULL);
  g_assert_true (g_option_context_parse_strv (context, &words, NULL));
  g_assert_cmpint (owner_of_function ("a::sum<int>"), ==, CLEW_OWNER_LIBRARY);
  g_assert_cmpint (owner_of_function ("Halo<std::vector<int> >::send<2>"), ==, CLEW_OWNER_LIBRARY);
  g_assert_cmpint (owner_of_function ("summary<sum>"), ==, CLEW_OWNER_USER);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/user-site/owners", test_owners);
  g_test_add_func ("/user-site/choice", test_choice);
  g_test_add_func ("/user-site/installed-program", test_installed_program);
  g_test_add_func ("/user-site/cython", test_cython);
  g_test_add_func ("/user-site/templates", test_templates);
  return g_test_run ();
}
