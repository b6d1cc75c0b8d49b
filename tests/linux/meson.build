test_drivers += files('test_boundaries.py', 'test_threads.py')
