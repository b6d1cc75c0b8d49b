emu_sources += files(
  'board.c',
  'elf_writer.c',
  'image.c',
)
