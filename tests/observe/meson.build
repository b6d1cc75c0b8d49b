test_drivers += files('test_compare.py', 'test_outputs.py', 'test_report.py', 'test_timing.py')
