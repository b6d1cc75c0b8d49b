test_drivers += files(
  'test_breakpoints.py',
  'test_commands.py',
  'test_connection.py',
  'test_data.py',
  'test_floats.py',
  'test_other_programs.py',
  'test_reverse.py',
  'test_stepping.py',
  'test_tutorial.py',
)
