"""OpenCL's work-item functions, for expressions. rvsimt-gdb loads this file under --opencl.

They are macros that read memory, so that rvsimt can evaluate a condition on them by itself."""

import gdb

VARIABLES = {"local_id": "threadIdx", "group_id": "blockIdx", "local_size": "blockDim",
             "num_groups": "gridDim"}

MACROS = {name: f"((unsigned int *)&{variable})[axis]" for name, variable in VARIABLES.items()} | {
    "global_offset": "((unsigned long *)&__rvsimt_range)[axis]",
    "global_size": "get_num_groups(axis) * get_local_size(axis)",
    "global_id": "get_global_offset(axis) + get_group_id(axis) * get_local_size(axis)"
                 " + get_local_id(axis)",
}

for name, body in MACROS.items():
    gdb.execute(f"macro define get_{name}(axis) ({body})")
gdb.execute("macro define get_sub_group_id() $warp")
gdb.execute("macro define get_sub_group_local_id() $lane")

# Kernels appear only when the application builds them.
gdb.execute("set breakpoint pending on")

# gdb cannot hand an expression in its OpenCL mode to the stub, and would stop every work-item.
gdb.execute("set language c")
