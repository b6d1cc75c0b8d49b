test_drivers += files('test_commit_log.py', 'test_compare.py', 'test_outputs.py', 'test_report.py',
  'test_timing.py', 'test_traffic.py')
