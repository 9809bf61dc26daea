#include "clew-xml-draft.h"

#include "clew-table.h"

struct _ClewXmlDraft
{
  GPtrArray *logs;
  ClewTable *site_table;
  GArray *sites;
  ClewTable *list_table;
  GPtrArray *lists;
  GArray *fields;      /* of all sets, joined */
  GArray *field_count; /* of each set */
  ClewTable *comm_table;
  GArray *comm_ids;
};

ClewXmlDraft *
clew_xml_draft_new (void)
{
  ClewXmlDraft *draft = g_new (ClewXmlDraft, 1);
  g_autoptr (GArray) nothing = clew_indices_new ();

  *draft = (ClewXmlDraft){
    .logs = g_ptr_array_new (),
    .site_table = clew_table_new (),
    .sites = g_array_new (FALSE, FALSE, sizeof (ClewSite)),
    .list_table = clew_table_new (),
    .lists = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
    .fields = g_array_new (FALSE, FALSE, sizeof (ClewField)),
    .field_count = clew_indices_new (),
    .comm_table = clew_table_new (),
    .comm_ids = clew_indices_new (),
  };
  clew_xml_draft_add_site (draft, &(ClewSite){ 0 });
  clew_xml_draft_add_list (draft, nothing);
  clew_xml_draft_add_fields (draft, nothing);
  clew_xml_draft_add_comm (draft, 0);
  return draft;
}

void
clew_xml_draft_free (ClewXmlDraft *draft)
{
  g_ptr_array_unref (draft->logs);
  clew_table_free (draft->site_table);
  g_array_unref (draft->sites);
  clew_table_free (draft->list_table);
  g_ptr_array_unref (draft->lists);
  g_array_unref (draft->fields);
  g_array_unref (draft->field_count);
  clew_table_free (draft->comm_table);
  g_array_unref (draft->comm_ids);
  g_free (draft);
}

void
clew_xml_draft_add_log (ClewXmlDraft *draft, ClewLog *log)
{
  g_ptr_array_add (draft->logs, log);
}

guint32
clew_xml_draft_add_site (ClewXmlDraft *draft, const ClewSite *site)
{
  return clew_table_add_item (draft->site_table, draft->sites, site);
}

guint32
clew_xml_draft_add_list (ClewXmlDraft *draft, GArray *ranks)
{
  guint32 number = clew_table_add (draft->list_table, ranks->data, ranks->len * sizeof (guint32));

  if (number == draft->lists->len)
    g_ptr_array_add (draft->lists, g_array_ref (ranks));
  return number;
}

guint32
clew_xml_draft_add_fields (ClewXmlDraft *draft, const GArray *fields)
{
  g_array_append_vals (draft->fields, fields->data, fields->len);
  clew_indices_add (draft->field_count, fields->len);
  return draft->field_count->len - 1;
}

guint32
clew_xml_draft_add_comm (ClewXmlDraft *draft, guint32 id)
{
  return clew_table_add_item (draft->comm_table, draft->comm_ids, &id);
}

void
clew_xml_draft_commit (ClewXmlDraft *draft, ClewBuilder *builder, ClewXmlCommFunc index_comm,
                       gpointer data)
{
  g_autofree guint32 *sites = g_new (guint32, draft->sites->len);
  g_autofree guint32 *lists = g_new (guint32, draft->lists->len);
  g_autofree guint32 *field_sets = g_new (guint32, draft->field_count->len);
  g_autofree guint32 *comms = g_new (guint32, draft->comm_ids->len);
  const ClewField *fields = &g_array_index (draft->fields, ClewField, 0);

  for (guint i = 0; i < draft->sites->len; i++)
    sites[i] = clew_builder_add_site (builder, &g_array_index (draft->sites, ClewSite, i));
  for (guint i = 0; i < draft->lists->len; i++)
    {
      const GArray *ranks = draft->lists->pdata[i];

      lists[i] = clew_builder_add_list (builder, CLEW_INDICES (ranks), ranks->len);
    }
  for (guint i = 0; i < draft->field_count->len; fields += CLEW_INDEX (draft->field_count, i++))
    field_sets[i] = clew_builder_add_fields (builder, fields, CLEW_INDEX (draft->field_count, i));
  for (guint i = 0; i < draft->comm_ids->len; i++)
    comms[i] = index_comm (CLEW_INDEX (draft->comm_ids, i), data);

  for (guint i = 0; i < draft->logs->len; i++)
    clew_log_renumber (draft->logs->pdata[i], &(ClewNumbering){ sites, lists, field_sets, comms });
}
