#include "clew-code-owner.h"

#include <fnmatch.h>

#define PREFIX_FOLDER "(?:lib|lib64|include|bin)/"

/* The first row that matches the path of a module or a source file gives its owner. */
static const struct
{
  ClewOwner owner;
  const char *pattern;
} known_paths[] = {
  { CLEW_OWNER_MPI,
    "(?:^|/)(?:lib(?:mpi(?:ch)?(?:cxx|fort)?|mpi_(?:cxx|mpifh|usempi|abi|gnu|cray|intel|ibm)\\w*"
    "|open-(?:pal|rte)|pmi[x2]?|prrte|uc[cmpst](?:_\\w+)?|fabric|psm2|ibverbs|clew-[\\w-]+)"
    "|(?:lib)?mca_\\w+)\\.so[.\\d]*$|/clew\\.h$" },
  { CLEW_OWNER_RUNTIME,
    "(?:^|/)(?:lib(?:c|m|dl|rt|pthread|gcc_s|(?:std)?c\\+\\+|gfortran|ifcore|[gi]?omp5?|ffi"
    "|(?:a|t|ub)san|python[.\\d]+\\w?)|ld|ld-linux[\\w-]*|linux-vdso)(?:-[.\\d]+)?\\.so[.\\d]*$"
    "|/bin/python[.\\d]*\\w?$|/include/c\\+\\+/|/libsanitizer/|^<frozen " },
  { CLEW_OWNER_INSTALLED, "/(?:site|dist)-packages/" },
  { CLEW_OWNER_RUNTIME, "/lib(?:64)?/python3\\.\\d+\\w?/" },
  /* People build these themselves, in any folder and with debug information. */
  { CLEW_OWNER_INSTALLED, "/lib(?:petsc|slepc|hdf5|p?netcdf|HYPRE|scalapack|blacs|[sdcz]mumps|"
                          "superlu|parmetis|fftw3|boost_mpi|adios2|p4est)[\\w.-]*\\.so[.\\d]*$" },
  { CLEW_OWNER_INSTALLED, "^/(?:opt|apps|appl|sw|software)/.+/lib(?:64)?/[^/]+\\.so[.\\d]*$" },
  /* Not all of /usr and /opt, where containers keep the user's own work. */
  { CLEW_OWNER_INSTALLED,
    "^/(?:usr/(?:local/)?)?(?:lib\\w*|include|s?bin|share)/|^/usr/(?:src/debug|local/src/conda)/"
    "|^/opt/(?:amazon|cray|intel|nvidia|ohpc|rh|rocm[^/]*)/|^/(?:cvmfs|nix/store|gnu/store)/"
    "|/opt/spack/|/spack-stage|/easybuild/(?:software|build)/|/conda-bld/"
    "|/(?:\\.?conda|(?:ana|mini)conda\\d?|(?:mini|mamba)forge\\d?|micromamba|\\.pixi)/"
    "(?:(?:envs|pkgs)/[^/]+/)?" PREFIX_FOLDER },
};

/* What conda, Spack and EasyBuild leave in a prefix, whatever it is called. */
static const char *const prefix_marks[] = {
  "conda-meta",
  ".spack/spec.json",
  ".spack/spec.yaml",
  "easybuild/reprod",
};

typedef struct
{
  const char *pattern;
  gboolean is_library;
} Rule;

static GArray *rules;

static gboolean
is_in_marked_prefix (const char *path)
{
  g_auto (GStrv) parts = g_regex_split_simple ("(?=/" PREFIX_FOLDER ")", path, G_REGEX_RAW, 0);
  g_autoptr (GString) prefix = g_string_new (NULL);

  for (char **part = parts; g_path_is_absolute (path) && part[0] != NULL && part[1] != NULL; part++)
    {
      g_string_append (prefix, *part);
      for (gsize i = 0; i < G_N_ELEMENTS (prefix_marks); i++)
        {
          g_autofree char *mark = g_strconcat (prefix->str, "/", prefix_marks[i], NULL);

          if (g_file_test (mark, G_FILE_TEST_EXISTS))
            return TRUE;
        }
    }
  return FALSE;
}

static ClewOwner
guess_owner (const char *path)
{
  static GRegex *regexes[G_N_ELEMENTS (known_paths)];

  for (gsize i = 0; i < G_N_ELEMENTS (known_paths); i++)
    {
      if (regexes[i] == NULL)
        regexes[i] = g_regex_new (known_paths[i].pattern, G_REGEX_RAW, 0, NULL);
      if (g_regex_match (regexes[i], path, 0, NULL))
        return known_paths[i].owner;
    }
  return is_in_marked_prefix (path) ? CLEW_OWNER_INSTALLED : CLEW_OWNER_USER;
}

static ClewOwner
owner_of_path (const char *path)
{
  static GHashTable *owners;
  static GMutex mutex;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);
  gpointer owner;

  if (path == NULL)
    return CLEW_OWNER_USER;
  if (owners == NULL)
    owners = g_hash_table_new (g_str_hash, g_str_equal);
  if (!g_hash_table_lookup_extended (owners, path, NULL, &owner))
    g_hash_table_insert (owners, g_strdup (path), owner = GUINT_TO_POINTER (guess_owner (path)));
  return GPOINTER_TO_UINT (owner);
}

/* Returns: whether @pattern matches @name, or an end of it that follows a @separator. */
static gboolean
matches_end (const char *pattern, const char *name, const char *separator)
{
  while (fnmatch (pattern, name, 0) != 0)
    {
      if ((name = strstr (name, separator)) == NULL)
        return FALSE;
      name += strlen (separator);
    }
  return TRUE;
}

/* Only a pattern with a slash names folders, since a project's is often called like its parts. */
static gboolean
matches_path (const char *pattern, const char *path)
{
  g_autofree char *inside = NULL;

  if (strchr (pattern, '/') == NULL)
    return fnmatch (pattern, strrchr (path, '/') != NULL ? strrchr (path, '/') + 1 : path, 0) == 0;
  inside = g_strconcat (pattern, g_str_has_suffix (pattern, "/") ? "*" : "/*", NULL);
  return matches_end (pattern, path, "/") || matches_end (inside, path, "/");
}

static gboolean
matches_module (const Rule *rule, const char *module)
{
  const char *suffix = g_strrstr (module, ".so");
  g_autofree char *stem = NULL;
  g_autofree char *unversioned = NULL;

  /* A program, too, is often called like one of its functions, and it is no library. */
  if (suffix == NULL || strchr (suffix, '/') != NULL)
    return !rule->is_library && matches_path (rule->pattern, module);
  stem = g_strndup (module, suffix - module);
  unversioned = g_strconcat (stem, ".so", NULL);
  return matches_path (rule->pattern, module) || matches_path (rule->pattern, unversioned)
         || matches_path (rule->pattern, stem);
}

/* Returns: (transfer full): "Halo::send" for "Halo<std::vector<int> >::send<2>". */
static char *
drop_template_arguments (const char *function)
{
  GString *name = g_string_new (NULL);

  for (guint depth = 0; *function != '\0'; function++)
    if (*function == '<')
      depth++;
    else if (depth == 0)
      g_string_append_c (name, *function);
    else if (*function == '>')
      depth--;
  return g_string_free (name, FALSE);
}

static gboolean
matches_function (const char *pattern, const char *function)
{
  g_autofree char *plain = drop_template_arguments (function);

  return matches_end (pattern, function, "::") || matches_end (pattern, plain, "::")
         || matches_end (pattern, function, ".");
}

static gboolean
matches_site (const Rule *rule, const ClewSite *site)
{
  return (site->file != NULL && matches_path (rule->pattern, site->file))
         || (site->function != NULL && matches_function (rule->pattern, site->function))
         || (site->module != NULL && matches_module (rule, site->module));
}

/* Cython puts helpers of its own into every module. */
static gboolean
is_runtime_function (const char *function)
{
  return function != NULL
         && (g_str_equal (function, "_start") || g_ascii_strncasecmp (function, "__pyx_", 6) == 0);
}

ClewOwner
clew_site_owner (const ClewSite *site)
{
  /* Templates and inline functions are compiled into the module that uses them. */
  ClewOwner owner = owner_of_path (site->file);
  ClewOwner of_module = owner_of_path (site->module);

  owner = MAX (owner, of_module);
  if (owner != CLEW_OWNER_MPI && is_runtime_function (site->function))
    return CLEW_OWNER_RUNTIME;
  for (guint i = rules != NULL ? rules->len : 0; i-- > 0;)
    if (matches_site (&g_array_index (rules, Rule, i), site))
      return g_array_index (rules, Rule, i).is_library ? MAX (owner, CLEW_OWNER_LIBRARY)
                                                       : CLEW_OWNER_USER;
  return owner;
}

gboolean
clew_site_is_users (const ClewSite *site)
{
  return site->file != NULL && site->line != 0 && clew_site_owner (site) == CLEW_OWNER_USER;
}

static gboolean
add_rule (const char *option, const char *pattern, gpointer unused, GError **error)
{
  Rule rule = { clew_intern (pattern), g_str_equal (option, "--library") };

  if (pattern[0] == '\0')
    {
      g_set_error (error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE,
                   _ ("%s needs the name of a file, a function or a shared library"), option);
      return FALSE;
    }
  if (rules == NULL)
    rules = g_array_new (FALSE, FALSE, sizeof (Rule));
  g_array_append_val (rules, rule);
  return TRUE;
}

const GOptionEntry clew_library_options[] = {
  { "library", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
    G_GNUC_EXTENSION (gpointer) add_rule,
    N_ ("Show the caller of this file, function or shared library"), N_ ("PATTERN") },
  { "not-library", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
    G_GNUC_EXTENSION (gpointer) add_rule,
    N_ ("Count this as your own code, even if it is installed"), N_ ("PATTERN") },
  { NULL },
};

void
clew_library_options_pass_on (GStrvBuilder *arguments)
{
  for (guint i = 0; rules != NULL && i < rules->len; i++)
    {
      const Rule *rule = &g_array_index (rules, Rule, i);

      g_strv_builder_add_many (arguments, rule->is_library ? "--library" : "--not-library",
                               rule->pattern, NULL);
    }
}

GPtrArray *
clew_library_options_list_unused (const ClewTrace *trace)
{
  GPtrArray *patterns = g_ptr_array_new ();

  for (guint i = 0; rules != NULL && i < rules->len; i++)
    {
      const Rule *rule = &g_array_index (rules, Rule, i);
      guint32 site = 0;

      while (site < clew_trace_n_sites (trace)
             && !matches_site (rule, clew_trace_site (trace, site)))
        site++;
      if (site == clew_trace_n_sites (trace))
        g_ptr_array_add (patterns, (gpointer) rule->pattern);
    }
  return patterns;
}
