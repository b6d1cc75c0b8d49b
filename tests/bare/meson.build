test_drivers += files(
  'test_builds.py',
  'test_csrs.py',
  'test_endings.py',
  'test_htif.py',
  'test_images.py',
  'test_machine_mode.py',
  'test_semihosting.py',
)
