emu_sources += files(
  'delta.c',
  'guard.c',
  'history.c',
  'search.c',
  'timeline.c',
)
