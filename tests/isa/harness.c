/* Runs each case on each row of its inputs, and writes the resulting state to stdout.
 *
 * A row has COLUMNS inputs. One warp works through them in ascending order, as many at a time as
 * it has lanes, so the output does not depend on its width. With -DSERIAL this is a Linux program
 * of one thread, which gives the reference. differential.py mirrors the structures. */
#include <stddef.h>
#include <stdint.h>

enum { COLUMNS = 64, WINDOW_WORDS = 8, PAGE_SIZE = 4096 };
enum { SYS_WRITE = 64, SYS_EXIT = 93, STDOUT = 1 };

struct registers {
    uint64_t x[4]; /* a0 to a3 */
    uint64_t f[4]; /* fa0 to fa3 */
    uint64_t fcsr;
};

struct input {
    struct registers registers;
    uint8_t active;  /* whether this column executes the case */
    uint8_t singles; /* bit n: load fa<n> with flw, not fld */
    uint16_t region; /* a4 points into that column's stack window, or the arena if COLUMNS, */
    uint32_t offset; /* at this byte */
};

struct test_case {
    void (*code)(void);
    const struct input (*rows)[COLUMNS];
    uintptr_t row_count;
    uintptr_t uses_memory;
};

typedef uint32_t window[WINDOW_WORDS];

/* Generated; ends with a null `code`. */
extern const struct test_case cases[];

/* In execute.S. */
void execute(const struct input *input, struct registers *output, void (*code)(void), char *a4);
void run_cases(unsigned lane, unsigned lanes);

static struct {
    struct registers registers[COLUMNS];
    window arena[COLUMNS];
    window stacks[COLUMNS];
} output;

/* The arena straddles a page boundary. */
static _Alignas(PAGE_SIZE) struct {
    char padding[PAGE_SIZE - sizeof(window[COLUMNS]) / 2];
    window arena[COLUMNS];
} global;

static uint32_t *regions[COLUMNS + 1] = {[COLUMNS] = global.arena[0]};

static long system_call(long number, long arg0, long arg1, long arg2)
{
    register long a0 __asm__("a0") = arg0;
    register long a1 __asm__("a1") = arg1;
    register long a2 __asm__("a2") = arg2;
    register long a7 __asm__("a7") = number;
    __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
    return a0;
}

static void barrier(void)
{
#ifndef SERIAL
    __asm__ volatile(".insn r 0x0b, 5, 0x41, x0, x0, x0" : : : "memory");
#endif
}

static void write_output(size_t size)
{
    for (size_t done = 0; done < size;) {
        long written = system_call(SYS_WRITE, STDOUT, (long)&output + done, size - done);
        if (written <= 0)
            system_call(SYS_EXIT, 1, 0, 0);
        done += written;
    }
}

static void fill_memory(unsigned column)
{
    for (unsigned i = 0; i < WINDOW_WORDS; i++) {
        uint32_t pattern = (column * WINDOW_WORDS + i + 1) * 0x9e3779b9U;
        global.arena[column][i] = pattern;
        regions[column][i] = ~pattern;
    }
}

static void copy_out_memory(unsigned column)
{
    for (unsigned i = 0; i < WINDOW_WORDS; i++) {
        output.arena[column][i] = global.arena[column][i];
        output.stacks[column][i] = regions[column][i];
    }
}

static void run_row(const struct test_case *test, const struct input *row, unsigned lane,
                    unsigned lanes)
{
    for (unsigned column = lane; test->uses_memory && column < COLUMNS; column += lanes)
        fill_memory(column);
    barrier();

    for (unsigned column = lane; column < COLUMNS; column += lanes) {
        const struct input *input = &row[column];
        char *address = (char *)regions[input->region] + input->offset;
        execute(input, &output.registers[column], test->code, address);
    }
    barrier();

    for (unsigned column = lane; test->uses_memory && column < COLUMNS; column += lanes)
        copy_out_memory(column);
    barrier();

    if (lane == 0)
        write_output(test->uses_memory ? sizeof output : sizeof output.registers);
}

void run_cases(unsigned lane, unsigned lanes)
{
    /* Columns that run together get windows at the same offset in their lanes' stacks. */
    _Alignas(16) window windows[COLUMNS];
    for (unsigned column = lane; column < COLUMNS; column += lanes)
        regions[column] = windows[column / lanes];

    for (const struct test_case *test = cases; test->code; test++) {
        for (uintptr_t row = 0; row < test->row_count; row++)
            run_row(test, test->rows[row], lane, lanes);
    }
    barrier();
    system_call(SYS_EXIT, 0, 0, 0);
}
