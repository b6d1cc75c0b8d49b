/* For ranges.c: each runs on a square, in work-groups of 16 by 16. */
enum { TILE = 16 };

kernel void multiply(global const float *in, global float *out, int side)
{
    local float a[TILE][TILE], b[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < side; start += TILE) {
        a[y][x] = in[row * side + start + x];
        b[y][x] = in[(start + y) * side + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++)
            sum += a[y][k] * b[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[row * side + column] = sum;
}

kernel void mandelbrot(global const float *in, global float *out, int side)
{
    int column = get_global_id(0), row = get_global_id(1), steps = 0;
    float re = 3.0f * column / side - 2, im = 2.0f * row / side - 1, x = 0, y = 0;
    for (; steps < 256 && x * x + y * y < 4; steps++) {
        float next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
    }
    out[row * side + column] = steps;
}

kernel void waves(global const float *in, global float *out, int side)
{
    int i = get_global_id(1) * side + get_global_id(0);
    out[i] = exp(in[i]) * sin(10 * in[i]) + log(1 + in[i]);
}
