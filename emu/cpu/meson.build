emu_sources += files(
  'branch_costs.c',
  'isa.c',
  'probe.c',
)
