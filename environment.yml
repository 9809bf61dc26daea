# What building Clew needs, for a system whose own libraries are too old. See docs/clusters.md.
# It has no MPI: Clew is built for the site's own.
name: clew
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_linux-64 =16
  - sysroot_linux-64 =2.28
  - meson >=1.0
  - ninja
  - pkg-config
  - python >=3.9
  - gettext
  - glib >=2.74
  - pango
  - libxml2 =2.13  # what gtksourceview4 is built with
  - elfutils
  - libedit
  - gtk3
  - gtksourceview4
  - librsvg
  - adwaita-icon-theme
  # The pkg-config files of those above ask for these.
  - expat
  - liblzma-devel
  - zlib
