#include "clew-write-model.h"

#include "clew-columns.h"
#include "clew-write-chain.h"

/* So many collectives in a row, none of them in a long loop, are written as one phase. */
#define LEAST_GATHERED 4
#define LONGEST_GATHERED_LOOP 32

typedef struct
{
  ClewStructure *structure;
  const ClewModelStyle *style;
  ClewDraft draft;
  GHashTable *names;    /* from a motif or a body to its name */
  GHashTable *gathered; /* from a body of collectives to its name */
  GHashTable *choices;  /* from an interned chain to its name */
  GArray *steps;        /* guint32: the bodies so far that hold no other body */
  guint32 main_step;    /* the one of them with most phases in all */
  guint64 main_weight;
} Writer;

typedef struct
{
  const ClewTerm *terms;
  guint n_terms;
} Terms;

static Terms
terms_of (const Writer *writer, guint32 body)
{
  const GArray *terms = clew_grammar_terms (writer->structure->grammar, body);

  return (Terms){ &CLEW_TERM (terms, 0), terms->len };
}

static const ClewMotif *
motif_of (const Writer *writer, guint32 what)
{
  while (what & CLEW_BODY)
    what = terms_of (writer, what).terms[0].what;
  return writer->structure->motifs->pdata[what];
}

/* Returns: how many of @rest, from the first, are motifs. */
static guint
count_flat (Terms rest)
{
  guint count = 0;

  while (count < rest.n_terms && !(rest.terms[count].what & CLEW_BODY))
    count++;
  return count;
}

static void
find_main_step (Writer *writer, guint32 body, guint64 rounds)
{
  Terms own = terms_of (writer, body);
  guint64 weight = rounds * clew_grammar_length (writer->structure->grammar, body);

  if (rounds > 1 && count_flat (own) == own.n_terms && weight > writer->main_weight)
    {
      writer->main_step = body;
      writer->main_weight = weight;
    }
  for (guint i = 0; i < own.n_terms; i++)
    if (own.terms[i].what & CLEW_BODY)
      find_main_step (writer, own.terms[i].what, rounds * own.terms[i].count);
}

/* Returns: how many of @rest, from the first, are collectives or short loops of them. */
static guint
count_collectives (const Writer *writer, Terms rest)
{
  for (guint i = 0; i < rest.n_terms; i++)
    {
      ClewTerm term = rest.terms[i];
      const ClewMotif *motif = motif_of (writer, term.what);

      if (motif->kind != CLEW_PHASE_COLLECTIVE || !motif->has_everyone
          || term.what == writer->main_step || term.count > LONGEST_GATHERED_LOOP
          || (term.what & CLEW_BODY
              && count_collectives (writer, terms_of (writer, term.what))
                     < terms_of (writer, term.what).n_terms))
        return i;
    }
  return rest.n_terms;
}

static void
append_count (GString *out, guint32 count)
{
  if (count > 1)
    g_string_append_printf (out, "^%u", count);
}

/* Returns: the collective's chain as one interned step: an event, or the name of a choice. */
static const char *
step_of_collective (Writer *writer, const ClewMotif *motif)
{
  g_autoptr (GString) text = g_string_new (NULL);
  const char *chain, *name;

  clew_motif_append_chain (text, writer->structure, motif);
  chain = g_intern_string (text->str);
  if (motif->roles->len == 1)
    return chain;
  if ((name = g_hash_table_lookup (writer->choices, chain)) != NULL)
    return name;
  name = clew_draft_take_name (&writer->draft, clew_motif_word (writer->structure, motif));
  clew_draft_define (&writer->draft, "ch", name, chain);
  g_hash_table_insert (writer->choices, (gpointer) chain, (gpointer) name);
  return name;
}

/* Alike collectives of different functions are counted together here. */
static void
append_collectives (GString *out, Writer *writer, Terms own)
{
  for (guint i = 0; i < own.n_terms;)
    {
      ClewTerm term = own.terms[i++];

      if (term.what & CLEW_BODY)
        {
          append_collectives (g_string_append_c (out, '('), writer, terms_of (writer, term.what));
          g_string_append_c (out, ')');
        }
      else
        {
          const char *step = step_of_collective (writer, motif_of (writer, term.what));

          while (i < own.n_terms && !(own.terms[i].what & CLEW_BODY)
                 && step_of_collective (writer, motif_of (writer, own.terms[i].what)) == step)
            term.count += own.terms[i++].count;
          g_string_append (out, step);
        }
      append_count (out, term.count);
      g_string_append (out, i < own.n_terms ? " " : "");
    }
}

/* The phase is named after the function with the longest loop in it, or else the first. */
static const char *
define_collectives (Writer *writer, Terms own)
{
  gpointer key =
      GUINT_TO_POINTER (clew_grammar_add (writer->structure->grammar, own.terms, own.n_terms));
  const char *name = g_hash_table_lookup (writer->gathered, key);
  g_autoptr (GString) chain = g_string_new (NULL);
  ClewTerm chief = own.terms[0];

  if (name != NULL)
    return name;
  for (guint i = 1; i < own.n_terms; i++)
    chief = own.terms[i].count > chief.count ? own.terms[i] : chief;
  append_collectives (chain, writer, own);
  name = clew_draft_take_name (&writer->draft,
                               clew_motif_name (writer->structure, motif_of (writer, chief.what)));
  clew_draft_define (&writer->draft, "pch", name, g_string_append (chain, " onall PROCS")->str);
  g_hash_table_insert (writer->gathered, key, (gpointer) name);
  return name;
}

static const char *name_of (Writer *writer, guint32 what);

/* Returns: the longest step so far with which @rest starts, short of @whole, or CLEW_NONE. */
static guint32
find_step (const Writer *writer, Terms rest, guint32 whole)
{
  guint32 best = CLEW_NONE;
  guint longest = 0;

  for (guint i = 0; i < writer->steps->len; i++)
    {
      Terms step = terms_of (writer, CLEW_INDEX (writer->steps, i));

      if (CLEW_INDEX (writer->steps, i) != whole && step.n_terms > longest
          && step.n_terms <= rest.n_terms
          && memcmp (step.terms, rest.terms, step.n_terms * sizeof *step.terms) == 0)
        {
          best = CLEW_INDEX (writer->steps, i);
          longest = step.n_terms;
        }
    }
  return best;
}

/* Appends the first part of @rest, which is what is left of @body. With @is_amid_loops, the
 * motifs up to the next loop are an odd round of the loop before them, and get a node too.
 * Returns: how many terms it has written. */
static guint
append_part (GString *out, Writer *writer, Terms rest, guint32 body, gboolean is_amid_loops)
{
  guint n_collectives = count_collectives (writer, rest);
  guint n_flat = count_flat (rest);
  guint32 step = find_step (writer, rest, body);

  if (n_collectives >= LEAST_GATHERED)
    {
      g_string_append (out, define_collectives (writer, (Terms){ rest.terms, n_collectives }));
      return n_collectives;
    }
  if (step == CLEW_NONE && is_amid_loops && n_flat > 1)
    step = clew_grammar_add (writer->structure->grammar, rest.terms, n_flat);
  if (step != CLEW_NONE)
    {
      g_string_append (out, name_of (writer, step));
      return terms_of (writer, step).n_terms;
    }
  append_count (g_string_append (out, name_of (writer, rest.terms[0].what)), rest.terms[0].count);
  return 1;
}

static void
append_sequence (GString *out, Writer *writer, guint32 body, gboolean is_loop)
{
  Terms own = terms_of (writer, body);

  for (guint i = 0; i < own.n_terms;)
    {
      Terms rest = { own.terms + i, own.n_terms - i };
      gboolean has_loop_before = i > 0 && own.terms[i - 1].what & CLEW_BODY;
      gboolean has_loop_after = count_flat (rest) < rest.n_terms;
      gboolean is_amid_loops = is_loop ? has_loop_before || (i == 0 && has_loop_after)
                                       : has_loop_before && has_loop_after;

      i += append_part (g_string_append (out, i > 0 ? " " : ""), writer, rest, body, is_amid_loops);
    }
}

/* One bare name in brackets would mean any number of them. */
static void
define_phases (Writer *writer, const char *keyword, const char *name, GString *phases,
               const char *ending)
{
  if (writer->style->asserts_order && !g_hash_table_contains (writer->style->unordered, name)
      && strpbrk (phases->str, " ^+*") != NULL)
    g_string_append (g_string_prepend (phases, "< "), " >");
  clew_draft_define (&writer->draft, keyword, name, g_string_append (phases, ending)->str);
}

static const char *
define_body (Writer *writer, guint32 body)
{
  Terms own = terms_of (writer, body);
  gboolean is_step = count_flat (own) == own.n_terms;
  g_autoptr (GString) phases = g_string_new (NULL);
  g_autofree char *wish =
      g_strconcat (clew_motif_name (writer->structure, motif_of (writer, body)), "_step", NULL);
  const char *name;

  append_sequence (phases, writer, body, TRUE);
  name = clew_draft_take_name (&writer->draft, body == writer->main_step ? "step"
                                               : is_step                 ? wish
                                                                         : "cycle");
  define_phases (writer, "ptch", name, phases, "");
  if (is_step)
    clew_indices_add (writer->steps, body);
  return name;
}

static const char *
name_of (Writer *writer, guint32 what)
{
  const char *name = g_hash_table_lookup (writer->names, GUINT_TO_POINTER (what));

  if (name == NULL)
    {
      name = what & CLEW_BODY
                 ? define_body (writer, what)
                 : clew_motif_define (&writer->draft, writer->structure, motif_of (writer, what));
      g_hash_table_insert (writer->names, GUINT_TO_POINTER (what), (gpointer) name);
    }
  return name;
}

/* Appends and empties @shared, the terms that all the runs have alike. */
static void
flush_shared (GString *out, Writer *writer, GArray *shared)
{
  if (shared->len > 0)
    append_sequence (
        g_string_append (out, out->len > 0 ? " " : ""), writer,
        clew_grammar_add (writer->structure->grammar, &CLEW_TERM (shared, 0), shared->len), FALSE);
  g_array_set_size (shared, 0);
}

/* One pattern for all of @bodies, whose counts are left open where they differ. */
static void
append_lined_up (GString *out, Writer *writer, const GArray *bodies)
{
  g_autoptr (GPtrArray) columns =
      clew_line_up (writer->structure->grammar, CLEW_INDICES (bodies), bodies->len);
  g_autoptr (GArray) shared = clew_terms_new ();

  CLEW_FOREACH_POINTER (const ClewCountedTerm, column, columns)
    {
      guint32 least = G_MAXUINT32, most = 0;

      for (guint run = 0; run < bodies->len; run++)
        {
          least = MIN (least, column->counts[run]);
          most = MAX (most, column->counts[run]);
        }
      if (least == most)
        {
          g_array_append_vals (shared, &(ClewTerm){ column->what, most }, 1);
          continue;
        }
      flush_shared (out, writer, shared);
      g_string_append (out, out->len > 0 ? " " : "");
      g_string_append (out, name_of (writer, column->what));
      g_string_append (out, least > 0 ? "+" : most > 1 ? "*" : "?");
    }
  flush_shared (out, writer, shared);
}

static void
define_match (Writer *writer, const GArray *bodies)
{
  const char *name = clew_draft_take_name (&writer->draft, "run");
  g_autoptr (GString) phases = g_string_new (NULL);

  if (bodies->len == 1 || !writer->style->keeps_runs_apart)
    {
      append_lined_up (phases, writer, bodies);
      define_phases (writer, "match", name, phases, " end");
      return;
    }
  for (guint i = 0; i < bodies->len; i++)
    {
      const char *variant = clew_draft_take_name (&writer->draft, "variant");
      g_autoptr (GString) own = g_string_new (NULL);

      append_sequence (own, writer, CLEW_INDEX (bodies, i), FALSE);
      define_phases (writer, "ptch", variant, own, " end");
      g_string_append_printf (phases, "%s%s", i > 0 ? " | " : "", variant);
    }
  clew_draft_define (&writer->draft, "match", name, phases->str);
}

char *
clew_write_model (ClewStructure *structure, const ClewModelStyle *style)
{
  g_autoptr (GHashTable) names = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) gathered = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) choices = g_hash_table_new (NULL, NULL);
  g_autoptr (GArray) steps = clew_indices_new ();
  g_autoptr (GArray) bodies = clew_indices_new ();
  Writer writer = { structure, style, { 0 }, names, gathered, choices, steps, CLEW_NONE };
  char *text;

  for (guint i = 0; i < structure->runs->len; i++)
    clew_indices_add (bodies, ((const ClewPhasedRun *) structure->runs->pdata[i])->body);
  clew_indices_sort_unique (bodies);
  for (guint i = 0; i < bodies->len; i++)
    find_main_step (&writer, CLEW_INDEX (bodies, i), 1);
  clew_draft_init (&writer.draft);
  clew_draft_comment (
      &writer.draft,
      ngettext ("Inferred from %u run.", "Inferred from %u runs.", structure->runs->len),
      structure->runs->len);
  define_match (&writer, bodies);
  text = g_strdup (writer.draft.text->str);
  clew_draft_clear (&writer.draft);
  return text;
}
