test_drivers += files('test_calls.py')
