test_drivers += files(
  'test_collectives.py',
  'test_compiler.py',
  'test_examples.py',
  'test_jobs.py',
  'test_launch.py',
  'test_library_header.py',
  'test_locks.py',
  'test_runtime.py',
  'test_scanf.py',
  'test_shared_state.py',
)
