emu_sources = []
subdir('base')
subdir('cpu')
subdir('debuginfo')
subdir('diagnostics')
subdir('env')
subdir('history')
subdir('host')
subdir('loader')
subdir('machine')
subdir('memory')
subdir('observe')

emu_dependencies = [glib, libelf, libdw, jansson]
emu = declare_dependency(
  link_with: static_library('emu', emu_sources, c_args: small_moves,
    include_directories: root_include, dependencies: emu_dependencies),
  include_directories: root_include,
  dependencies: emu_dependencies,
)
