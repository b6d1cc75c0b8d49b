offload = declare_dependency(
  link_with: static_library('offload', 'callers.c', 'device.c', 'mirrors.c', 'module.c',
    include_directories: [root_include, library_include], dependencies: [glib, libdw]),
  include_directories: root_include, dependencies: [glib, library_shared])
