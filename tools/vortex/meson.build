# Vortex's runtime closes the library with the device, but its exit handler points into it.
vortex_driver = shared_module('vortex-rvsimt', 'buffers.c', 'driver.c', 'runs.c',
  dependencies: offload, gnu_symbol_visibility: 'hidden', link_args: '-Wl,-z,nodelete',
  install: true, install_rpath: '$ORIGIN')
