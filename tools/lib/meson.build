library_sources = files(
  'advance.c',
  'debug.c',
  'device.c',
  'handles.c',
  'help.c',
  'instruments.c',
  'launch.c',
  'memory.c',
  'messages.c',
  'modules.c',
  'options.c',
  'output.c',
  'program.c',
  'registers.c',
  'run.c',
  'session.c',
  'status.c',
  'step.c',
  'warps.c',
)
library_include = include_directories('.')

# The shared library and the command are linked from the same objects. The command has its own copy,
# so that it starts without looking for the library.
library_objects = static_library('library', library_sources,
  dependencies: [gdb, target])
options_object = library_objects.extract_objects('options.c')
library_static = declare_dependency(link_with: library_objects,
  include_directories: library_include)

# clang leaves a sanitizer's or a fuzzer's runtime for the program to supply.
instrumented = get_option('fuzzing') or get_option('b_sanitize') != 'none'

# Signal handlers and thread destructors may point into it, so dlclose must not unmap it.
librvsimt = shared_library('rvsimt', link_whole: library_objects, dependencies: [gdb, target],
  link_args: ['-Wl,--version-script=' + meson.current_source_dir() / 'rvsimt.map',
              '-Wl,-z,nodelete'],
  override_options: instrumented ? ['b_lundef=false'] : [],
  link_depends: 'rvsimt.map', version: meson.project_version(), install: true)
library_shared = declare_dependency(link_with: librvsimt, include_directories: library_include)

install_headers('rvsimt.h')

# With the run path, a program finds the library in any prefix.
import('pkgconfig').generate(name: 'rvsimt', description: 'RISC-V SIMT emulator',
  libraries: ['-L${libdir}', '-Wl,-rpath,${libdir}', '-lrvsimt'])
