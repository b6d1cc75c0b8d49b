emu_sources = files(
  'error.c',
  'memory.c',
  'stacks.c',
)

emu_dependencies = [glib, libelf, libdw, jansson]
emu = declare_dependency(
  link_with: static_library('emu', emu_sources,
    include_directories: root_include, dependencies: emu_dependencies),
  include_directories: root_include,
  dependencies: emu_dependencies,
)
