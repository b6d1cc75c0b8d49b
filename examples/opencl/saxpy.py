"""An ordinary pyopencl script. Run it with: rvsimt --opencl python3 saxpy.py"""

import numpy
import pyopencl

SOURCE = """
kernel void saxpy(float a, global const float *x, global float *y)
{
    int i = get_global_id(0);
    y[i] += a * x[i];
}
"""

context = pyopencl.create_some_context(interactive=False)
queue = pyopencl.CommandQueue(context)
values = numpy.arange(1000, dtype=numpy.float32)
x, y = (pyopencl.Buffer(context, pyopencl.mem_flags.COPY_HOST_PTR, hostbuf=values) for _ in "xy")
pyopencl.Program(context, SOURCE).build().saxpy(queue, values.shape, None, numpy.float32(2), x, y)
pyopencl.enqueue_copy(queue, values, y)
print(values[-3:])
