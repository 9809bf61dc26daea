project(
  'clew',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2'],
)

cc = meson.get_compiler('c')
i18n = import('i18n')
python = find_program('python3')

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGETTEXT_PACKAGE="clew"',
  '-DCLEW_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wformat=2',
    '-Wimplicit-fallthrough',
    '-Wmissing-declarations',
    '-Wmissing-prototypes',
    '-Wold-style-definition',
    '-Wpointer-arith',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    # Callbacks have fixed signatures, and tables leave trailing fields zero.
    '-Wno-unused-parameter',
    '-Wno-missing-field-initializers',
  ),
  language: 'c',
)

if get_option('fuzzing')
  # Clang alone objects to adding zero to the null pointer of an empty array.
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize=pointer-overflow', language: 'c')
endif

# What is loaded into ranks takes UBSan alone: AddressSanitizer must be there as a program starts.
is_sanitized = get_option('b_sanitize') != 'none'
rank_sanitizer = get_option('b_sanitize').contains('undefined') ? 'undefined' : 'none'
rank_options = ['b_sanitize=' + rank_sanitizer]
if is_sanitized
  add_project_arguments('-fno-sanitize-recover=all', language: 'c')
endif

# Precompiled headers halve a file's time, but neither ccache nor clang-tidy can use them.
core_pch = is_sanitized ? '../pch/core.h' : []
window_pch = is_sanitized ? '../pch/window.h' : []

# For the programs that stand for a user's, in the examples and the tests.
unsanitized_dep = declare_dependency(
  compile_args: is_sanitized ? '-fno-sanitize=all' : [],
  link_args: is_sanitized ? '-fno-sanitize=all' : [],
)

# As system headers, so that the strict warnings judge only this project's code.
glib_dep = dependency('glib-2.0', version: '>= 2.74', include_type: 'system')
gio_dep = dependency('gio-2.0', include_type: 'system')
# A later GLib deprecates calls whose successors 2.74 lacks.
if glib_dep.version().version_compare('>= 2.76')
  add_project_arguments('-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74', language: 'c')
endif
math_dep = cc.find_library('m', required: false)

public_include = include_directories('include')
install_headers('include/clew.h')

# The MPIs that are installed. For each binary interface, the first one found is taken.
mpi_candidates = []
if get_option('mpi').allowed()
  foreach wrapper : get_option('mpicc')
    flags = run_command(python, files('scripts/mpi-flags.py'), find_program(wrapper), check: false)
    if flags.returncode() != 0
      error(flags.stderr().strip())
    endif
    flags = flags.stdout().split('\n\n')
    found = declare_dependency(
      compile_args: flags[0].strip() != '' ? flags[0].strip().split('\n') : [],
      link_args: flags[1].strip().split('\n'),
    )
    mpi_candidates += [[wrapper, found]]
  endforeach
  foreach package : ['ompi-c', 'mpich', 'mvapich', 'mvapich2', 'impi']
    found = dependency(package, method: 'pkg-config', required: false, include_type: 'system')
    mpi_candidates += found.found() ? [[package, found]] : []
  endforeach
endif

# By the name of their recorder. A maker may offer several interfaces, so the header decides.
mpis = {}
foreach candidate : mpi_candidates
  header = {'prefix': '#include <mpi.h>', 'dependencies': candidate[1]}
  world = cc.get_define('MPI_COMM_WORLD', kwargs: header)
  if world.contains('ompi_mpi_comm_world')
    name = 'openmpi'
  elif world.contains('0x44000000')
    name = 'mpich'
  elif cc.get_define('MPI_ABI_VERSION', kwargs: header) == '1'
    name = 'abi'
  else
    error(candidate[0], 'has neither the interface of Open MPI, nor of MPICH, nor the standard ABI')
  endif
  if name not in mpis
    mpi_dep = mpis.keys() == [] ? candidate[1] : mpi_dep
    mpis += {name: candidate[1]}
    summary(name, candidate[0], section: 'MPIs')
  endif
endforeach
if mpis.keys() == [] and get_option('mpi').allowed()
  advice = 'pkg-config knows no MPI: name its compiler wrapper, as in -Dmpicc=mpicc'
  get_option('mpi').require(false, error_message: advice)
  warning(advice + '. Only programs of the standard ABI can be recorded without it.')
endif

recorder_dir = get_option('libdir') / 'clew'
data_dir = get_option('datadir') / 'clew'

# The programs know their folders by relative paths, so that an installed tree can be moved.
folder_args = []
foreach name, folder : {'RECORDER': recorder_dir, 'DATA': data_dir, 'LOCALE': get_option('localedir')}
  path = run_command(
    python,
    '-c',
    'import os, sys; print(os.path.relpath(*sys.argv[1:]), end="")',
    get_option('prefix') / folder,
    get_option('prefix') / get_option('bindir'),
    check: true,
  ).stdout()
  folder_args += '-DCLEW_@0@_FOLDER="@1@"'.format(name, path)
endforeach

# Each folder uses only folders above it.
subdir('src/format')
if get_option('mpi').allowed()
  subdir('src/record')
endif
subdir('src/client')
subdir('src/base')
subdir('src/trace')
subdir('src/symbols')
subdir('src/trace_io')
subdir('src/model')
subdir('src/tree_compress')
subdir('src/analysis')
subdir('src/control')
subdir('src/draw')
subdir('src/document')
if mpis.keys() != []
  subdir('src/merge')
endif
subdir('src/cli')

# The programs stand side by side in the build folder, as they do once installed.
clew = executable('clew', clew_main, dependencies: cli_dep, install: true)
programs = [clew]
if mpis.keys() != []
  programs += executable('clew-merge', merge_main, dependencies: merge_deps, install: true)
endif

gtk_dep = dependency('gtk+-3.0', required: get_option('gui'), include_type: 'system')
source_view_dep = dependency('gtksourceview-4', required: get_option('gui'), include_type: 'system')
has_gui = gtk_dep.found() and source_view_dep.found()
if has_gui
  subdir('data')
  subdir('src/ui')
  programs += executable('clew-gui', gui_main, dependencies: ui_dep, install: true)
endif

subdir('data/shell')
doc_dir = get_option('datadir') / 'doc/clew'
install_data('LICENSE', 'NEWS.md', 'README.md', install_dir: doc_dir)
# The manual leaves some details to these.
install_data(
  'include/clew-client.h',
  'src/format/clew-format.h',
  'src/format/clew-protocol.h',
  'src/format/mpi-calls.txt',
  install_dir: doc_dir,
  preserve_path: true,
)
foreach folder : ['docs', 'examples']
  install_subdir(folder, install_dir: doc_dir, exclude_files: 'meson.build')
endforeach

subdir('examples')
subdir('po')
if get_option('tests')
  subdir('bench')
  subdir('tests')
endif
