i18n.gettext('clew', preset: 'glib')
