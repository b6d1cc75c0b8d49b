test_drivers += files(
  'test_boundaries.py',
  'test_debugging_libraries.py',
  'test_dynamic.py',
  'test_outside_signals.py',
  'test_threads.py',
)
