gnome = import('gnome')
datadir = get_option('datadir')

resources = gnome.compile_resources('clew-resources', 'clew.gresource.xml', c_name: 'clew')

# The schema is Clew's alone, so that an installation needs no step after it is copied or moved.
custom_target(
  input: 'org.clew.Clew.gschema.xml',
  output: 'gschemas.compiled',
  command: ['glib-compile-schemas', '--strict', '--targetdir=@OUTDIR@', meson.current_source_dir()],
  install: true,
  install_dir: data_dir,
)
foreach name : ['clew.lang', 'clew-dark.xml', 'clew-light.xml']
  import('fs').copyfile(name, install: true, install_dir: data_dir)
endforeach

install_data('icons/org.clew.Clew.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')

# Apart, because GtkSourceView takes each XML file in this build folder for a colour scheme.
subdir('desktop')
