emu_sources += files(
  'describe.c',
  'diagnostics.c',
  'fault.c',
)
