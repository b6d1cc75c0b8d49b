project('rvsimt', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized', 'libdir=lib',
    'pkgconfig.relocatable=true'],
)

add_project_arguments('-D_GNU_SOURCE', '-DRVSIMT_VERSION="@0@"'.format(meson.project_version()),
  '-Wundef',
  '-fvisibility=hidden',  # the shared library exports only what asks to be
  language: 'c')

if get_option('fuzzing')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif

cc = meson.get_compiler('c')
# Code that runs between instructions moves a few words at a time. Vector loads of words that were just
# stored one by one stall the host, and a call to memmove costs more than the move.
small_moves = cc.get_supported_arguments('-fno-tree-vectorize', '-fno-tree-loop-distribute-patterns',
  '-mmemset-strategy=vector_loop:256:noalign,libcall:-1:noalign')
root_include = include_directories('.')
glib = dependency('glib-2.0', version: '>= 2.72', include_type: 'system')
libelf = dependency('libelf')
libdw = dependency('libdw')
jansson = dependency('jansson')
libm = cc.find_library('m')

# The guest's headers and runtime, and gdb's commands.
sdk_install_dir = 'lib' / 'rvsimt'

subdir('emu')
subdir('gdb')
subdir('target-riscv-simt')
subdir('tools')
subdir('docs')
subdir('examples')
subdir('tests')
