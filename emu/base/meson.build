emu_sources += files(
  'archive.c',
  'error.c',
  'signal_claims.c',
  'signal_mask.c',
  'text.c',
)
