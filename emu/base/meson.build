emu_sources += files(
  'archive.c',
  'error.c',
  'signal_claims.c',
  'text.c',
)
