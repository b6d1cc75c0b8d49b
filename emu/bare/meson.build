emu_sources += files(
  'board.c',
  'elf_writer.c',
  'extensions.c',
  'hang.c',
  'htif.c',
  'htif_calls.c',
  'image.c',
  'input_end.c',
  'layout.c',
  'startup.c',
)
