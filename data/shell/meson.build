install_data(
  'clew.bash',
  rename: 'clew',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)

if meson.can_run_host_binaries()
  man_dir = get_option('mandir') / 'man1'
  custom_target(
    input: 'clew.1.in',
    output: 'clew.1',
    command: [python, files('manual.py'), '@INPUT@', programs],
    capture: true,
    install: true,
    install_dir: man_dir,
  )
  foreach program : programs
    if program.name() != 'clew'
      install_symlink(program.name() + '.1', pointing_to: 'clew.1', install_dir: man_dir)
    endif
  endforeach
endif
