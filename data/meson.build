gnome = import('gnome')
datadir = get_option('datadir')

resources = gnome.compile_resources('clew-resources', 'clew.gresource.xml', c_name: 'clew')

# clew-gui finds these in the build folder too: see src/ui/clew-data.c.
gnome.compile_schemas(depend_files: 'org.clew.Clew.gschema.xml', build_by_default: true)
foreach name : ['clew.lang', 'clew-dark.xml', 'clew-light.xml']
  import('fs').copyfile(name, install: true, install_dir: datadir / 'clew')
endforeach

install_data('org.clew.Clew.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')
install_data('icons/org.clew.Clew.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
i18n.merge_file(
  input: 'org.clew.Clew.desktop.in',
  output: 'org.clew.Clew.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'applications',
)
gnome.post_install(glib_compile_schemas: true)
