# Runs a SystemVerilog core beside librvsimt, and compares the two after every instruction.
#
#     make run      they agree
#     make bug      the core has a planted bug, which the comparison finds

SOURCES = bench.sv core.sv golden.cpp main.cpp

all: obj_dir/Vbench program

run: all
	obj_dir/Vbench +program=program

bug: all
	obj_dir/Vbench +program=program +bug

obj_dir/Vbench: $(SOURCES)
	verilator --cc --exe --top-module bench $(SOURCES)
	$(MAKE) -C obj_dir -f Vbench.mk \
	    USER_CPPFLAGS="$$(pkg-config --cflags rvsimt)" USER_LDLIBS="$$(pkg-config --libs rvsimt)"

program: program.S
	rvsimt-cc -nostdlib -march=rv32i_zicsr -mabi=ilp32 -Wl,-Ttext=0x1000,-Tdata=0x2000 $< -o $@

clean:
	rm -rf obj_dir program

.PHONY: all run bug clean
