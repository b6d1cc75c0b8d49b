test_drivers += files('test_differential.py', 'test_disassembler.py', 'test_lockstep.py')
