foreach name, folder : {
  'org.clew.Clew.desktop': 'applications',
  'org.clew.Clew.metainfo.xml': 'metainfo',
  'org.clew.Clew.xml': 'mime/packages',
}
  i18n.merge_file(
    input: name + '.in',
    output: name,
    type: name.endswith('.xml') ? 'xml' : 'desktop',
    po_dir: '../../po',
    data_dirs: '.',  # for its/, whose rules only some systems have
    install: true,
    install_dir: datadir / folder,
  )
endforeach

gnome.post_install(
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)
