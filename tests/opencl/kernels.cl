/* For run.c. Each kernel's results are defined, so PoCL must give the same. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define KERNEL(name) kernel void name(global int *out, local int *scratch)
#define ID ((int)(get_global_id(1) - 200) * 12 + (int)get_global_id(0) - 100)
#define OWN ((int)(get_local_id(1) * 12 + get_local_id(0)))

constant short primes[] = {2, 3, 5, 7, 11};

KERNEL(ids)
{
    uint axis = ID % 3;
    size_t all[] = {get_work_dim(),        get_global_offset(axis), get_global_id(axis),
                    get_global_size(axis), get_local_id(axis),      get_local_size(axis),
                    get_group_id(axis),    get_num_groups(axis)};
    out[ID] = all[ID / 3 % 8];
}

KERNEL(locals)
{
    local short own[48];
    own[OWN] = primes[ID % 5];
    scratch[OWN] = ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = own[47 - OWN] * scratch[(OWN + 7) % 48];
}

KERNEL(calls_a_kernel)
{
    ids(out, scratch);
    out[ID] += 1000;
}

KERNEL(atomics)
{
    atomic_add(&out[0], ID);
    atomic_max(&out[1], ID * 37 % 101);
    atomic_dec(&out[2]);
    atomic_cmpxchg(&out[3], 0, 5);
    atom_add((global long *)&out[4], (long)ID << 28);
    atom_min((global long *)&out[6], -((long)ID << 31));
}

KERNEL(copies)
{
    global int *part = out + 48 * get_group_id(1);
    scratch[OWN] = ID * ID;
    barrier(CLK_LOCAL_MEM_FENCE);
    event_t event =
        async_work_group_strided_copy((global uchar4 *)part, (local uchar4 *)scratch, 16, 3, 0);
    wait_group_events(1, &event);
}

KERNEL(vectors)
{
    int4 v = (int4)(ID, -ID, ID << 24, 7);
    float4 chosen = select(convert_float4(v), (float4)0.5f, v > 20);
    out[ID] = as_int(convert_char4_sat(v * 3)) + mad_hi(v, v.wzyx, v).z +
              (int)dot(chosen.xy, chosen.yw) + rotate(ID, 29) + clz(ID);
}

KERNEL(halves)
{
    float2 values = (float2)(ID * 700.3f, 0x1p-20f * ID);
    if (ID % 2)
        vstore_half2(values, ID, (global half *)out);
    else
        vstore_half2_rtp(values, ID, (global half *)out);
    out[ID] += (int)fmin(vload_half(2 * ID, (global half *)out), 1e6f);
}

/* It calls the C library, which once made relocations that the linker could not take. */
KERNEL(mathematics)
{
    float x = ID / 16.0f;
    float power = ID > 3 ? native_powr(x, 2.4f) : x;
    out[ID] = (int)(16 * (exp(x) + sin(x) + log1p(x) + power) + 0.25f) +
              (int)(100 * smoothstep(1.0, 5.0, (double2)x).y);
}

KERNEL(printing)
{
    if (ID == 17)
        printf("%d %5.2f %s %c %% %#v4hhx %v2hld %lu %e\n", -ID, 2.5f, "text", 'x',
               (uchar4)(1, 2, 200, 255), (int2)(-1, ID), 1UL << 40, 1e10);
}
