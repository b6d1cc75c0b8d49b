test_drivers += files('test_check.py')
