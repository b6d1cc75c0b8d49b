test_drivers += files('test_stuck.py')
