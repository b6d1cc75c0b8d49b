test_drivers += files('test_ordinary.py', 'test_structured.py')
