subdir('lib')
subdir('sdk')

prefix_from_bindir = ''
foreach level : get_option('bindir').split('/')
  prefix_from_bindir = prefix_from_bindir / '..'
endforeach

sdk_location = '-DSDK_FROM_BINDIR="@0@"'.format(prefix_from_bindir / sdk_install_dir)

rvsimt_cc = executable('rvsimt-cc', 'rvsimt-cc.c',
  c_args: ['-DPICOLIBC_DIR="@0@"'.format(picolibc_dir), sdk_location],
  dependencies: glib, link_depends: sdk, install: true)

rvsimt = executable('rvsimt', 'run/main.c', 'run/refusal.c', 'run/signals.c', 'run/stack.c',
  include_directories: root_include, dependencies: library_static, install: true)

# It checks rvsimt's options before it passes them on, and makes no machine.
rvsimt_gdb = executable('rvsimt-gdb', 'rvsimt-gdb.c',
  objects: options_object,
  c_args: sdk_location, dependencies: emu, link_depends: gdb_commands, install: true)

rvsimt_compare = configure_file(input: 'rvsimt-compare.py', output: 'rvsimt-compare',
  configuration: {'VERSION': meson.project_version()}, install_dir: get_option('bindir'))
