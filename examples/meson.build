# Users build these themselves; tests/guest/test_examples.py runs them.
install_data('boot.S', 'mandelbrot.c', 'matmul.c', 'reduce.c', 'scan.c', 'vector_add.c',
  install_dir: get_option('datadir') / 'rvsimt' / 'examples')
