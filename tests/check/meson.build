test_drivers += files('test_check.py', 'test_order.py')
