test_drivers += files('test_paths.py')
