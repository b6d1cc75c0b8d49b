emu_sources = files(
  'debuginfo/debuginfo.c',
  'debuginfo/source_map.c',
  'debuginfo/symbol_table.c',
  'debuginfo/unwinder.c',
  'elf_file.c',
  'error.c',
  'host/blocking.c',
  'host/clock_calls.c',
  'host/console.c',
  'host/descriptors.c',
  'host/file_calls.c',
  'host/heap.c',
  'host/host.c',
  'host/memory_calls.c',
  'host/path_calls.c',
  'host/path_guard.c',
  'memory.c',
  'program.c',
  'program_load.c',
  'program_stack.c',
  'stacks.c',
  'symbols.c',
)

emu_dependencies = [glib, libelf, libdw, jansson]
emu = declare_dependency(
  link_with: static_library('emu', emu_sources,
    include_directories: root_include, dependencies: emu_dependencies),
  include_directories: root_include,
  dependencies: emu_dependencies,
)
