test_drivers += files('test_limits.py', 'test_mappings.py')
