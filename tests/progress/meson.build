test_drivers += files('test_stuck.py', 'test_terminating.py', 'test_waits.py')
