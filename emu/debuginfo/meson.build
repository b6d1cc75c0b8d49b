emu_sources += files(
  'debuginfo.c',
  'dies.c',
  'prologue.c',
  'source_map.c',
  'symbol_table.c',
  'unwinder.c',
  'variables.c',
)
