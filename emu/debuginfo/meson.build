emu_sources += files(
  'backtrace.c',
  'debuginfo.c',
  'dies.c',
  'locals.c',
  'prologue.c',
  'source_map.c',
  'symbol_table.c',
  'symbol_uses.c',
  'unwinder.c',
  'variables.c',
)
