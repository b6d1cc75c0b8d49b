test_drivers += files('test_command_line.py', 'test_faults.py')
