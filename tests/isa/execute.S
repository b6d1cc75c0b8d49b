/* The parts of harness.c that C cannot express. */

#if __riscv_xlen == 32
#define LOAD lw
#define STORE sw
#else
#define LOAD ld
#define STORE sd
#endif

/* Offsets in struct input and struct registers. */
#define X(n) (8 * (n))
#define F(n) (32 + 8 * (n))
#define FCSR 64
#define ACTIVE 72
#define SINGLES 73

        .globl  _start
_start:
#ifdef SERIAL
        li      a0, 0
        li      a1, 1
#else
        csrr    a0, 0xcf7               /* simt.lid */
        csrr    a1, 0xcf6               /* simt.wsize */
#endif
        tail    run_cases

/* void execute(const struct input *input, struct registers *output, void (*code)(void), char *a4)
 * `code` may change a0 to a5, t0 to t2, every float register and fcsr. */
        .globl  execute
execute:
        mv      t3, a0
        mv      t4, a1
        mv      t5, a2
        mv      a4, a3
        mv      t6, ra

        lbu     t0, SINGLES(t3)
        .irp    n, 0, 1, 2, 3
        LOAD    a\n, X(\n)(t3)
        fld     fa\n, F(\n)(t3)
        andi    t1, t0, 1 << \n
        beqz    t1, 1f
        flw     fa\n, F(\n)(t3)
1:
        .endr
        lw      t0, FCSR(t3)
        fscsr   t0

        lbu     t0, ACTIVE(t3)
        beqz    t0, 1f
        jalr    t5
1:
        .irp    n, 0, 1, 2, 3
        STORE   a\n, X(\n)(t4)
        fsd     fa\n, F(\n)(t4)
        .endr
        frcsr   t0
        sw      t0, FCSR(t4)
        mv      ra, t6
        ret
