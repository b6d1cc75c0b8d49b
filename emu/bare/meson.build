emu_sources += files(
  'board.c',
  'elf_writer.c',
  'hang.c',
  'image.c',
  'startup.c',
)
