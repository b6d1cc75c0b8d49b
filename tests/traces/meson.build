test_drivers += files('test_traces.py')
