test_drivers += files('test_command_line.py', 'test_completion.py', 'test_faults.py')
