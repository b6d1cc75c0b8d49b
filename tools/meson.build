subdir('sdk')

prefix_from_bindir = ''
foreach level : get_option('bindir').split('/')
  prefix_from_bindir = prefix_from_bindir / '..'
endforeach

rvsimt_cc = executable('rvsimt-cc', 'rvsimt-cc.c',
  c_args: ['-DPICOLIBC_DIR="@0@"'.format(picolibc_dir),
           '-DSDK_FROM_BINDIR="@0@"'.format(prefix_from_bindir / sdk_install_dir)],
  dependencies: glib, link_depends: sdk, install: true)

rvsimt = executable('rvsimt', 'run/main.c', 'run/messages.c', 'run/options.c', 'run/output.c',
  dependencies: target, install: true)
