emu_sources += files(
  'elf_file.c',
  'elf_writer.c',
  'extensions.c',
  'image.c',
  'kind.c',
  'layout.c',
  'program.c',
  'program_code.c',
  'program_load.c',
  'relocation.c',
  'symbols.c',
)
