# The loader has functions of the same names, which the driver's own calls must not reach. Its exit
# handler points into it, so dlclose must not unmap it.
opencl_driver = shared_module('rvsimt-opencl',
  'buffers.c',
  'builds.c',
  'cache.c',
  'compiler.c',
  'contexts.c',
  'dispatch.c',
  'events.c',
  'kernels.c',
  'launches.c',
  'mappings.c',
  'objects.c',
  'options.c',
  'platform.c',
  'programs.c',
  'properties.c',
  'queues.c',
  'transfers.c',
  'unsupported.c',
  'workshop.c',
  c_args: [f'-DLLVM_MAJOR="@llvm_major@"', f'-DLIBCLC="@libclc_path@"'],
  dependencies: offload, gnu_symbol_visibility: 'hidden', link_args: '-Wl,-z,nodelete,-Bsymbolic',
  install: true, install_dir: sdk_install_dir / 'opencl',
  install_rpath: '$ORIGIN/../../..' / get_option('libdir'))

install_symlink('rvsimt-cc', install_dir: sdk_install_dir,
  pointing_to: '../..' / get_option('bindir') / 'rvsimt-cc')
