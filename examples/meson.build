# Users build these themselves; tests/guest/test_examples.py runs them.
install_data('boot.S', 'collatz.c', 'mandelbrot.c', 'matmul.c', 'nested_if.S',
  'reduce.c', 'scan.c', 'vector_add.c',
  install_dir: get_option('datadir') / 'rvsimt' / 'examples')

# tests/library/test_device.py builds and runs this one.
install_data('host/host.c', 'host/kernel.c', 'host/saxpy.h',
  install_dir: get_option('datadir') / 'rvsimt' / 'examples' / 'host')

# tests/step/test_cosim.py builds and runs this one.
install_data('cosim/Makefile', 'cosim/bench.sv', 'cosim/core.sv', 'cosim/golden.cpp',
  'cosim/main.cpp', 'cosim/program.S',
  install_dir: get_option('datadir') / 'rvsimt' / 'examples' / 'cosim')
