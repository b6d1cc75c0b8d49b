emu_sources += files(
  'archive.c',
  'error.c',
  'text.c',
)
