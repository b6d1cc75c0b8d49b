#include "emu/memory/bus_errors.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/memory/pages.h"

/* Where bus_copy goes on if it fails. The handler reads this on any thread, and in a shared library
 * the usual model could allocate memory for that. */
static _Thread_local __attribute__((tls_model("initial-exec"))) sigjmp_buf *volatile way_out;

static bool patch_page(BusWatch *watch, uint8_t *address)
{
    if ((uintptr_t)address - (uintptr_t)watch->start >= watch->size)
        return false;
    atomic_compare_exchange_strong(&watch->missed, &(uint8_t *){NULL}, address);
    size_t page_size = (size_t)getpagesize();
    return mmap(address - (uintptr_t)address % page_size, page_size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static bool take_bus_error(void *watch, const siginfo_t *info)
{
    bool was_sent = info->si_code <= 0;
    return !was_sent && (way_out || patch_page(watch, info->si_addr));
}

static void abandon_copy(void)
{
    if (way_out)
        siglongjmp(*way_out, 1);
}

void bus_watch(BusWatch *watch)
{
    watch->claim = (SignalClaim){
        .number = SIGBUS, .take = take_bus_error, .leave = abandon_copy, .context = watch};
    signal_claim(&watch->claim);
}

void bus_unwatch(BusWatch *watch)
{
    signal_unclaim(&watch->claim);
}

bool bus_copy(void *to, const void *from, size_t size)
{
    sigjmp_buf here;
    if (sigsetjmp(here, false)) {
        way_out = NULL;
        return false;
    }
    way_out = &here;
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(to, from, size);
    atomic_signal_fence(memory_order_seq_cst);
    way_out = NULL;
    return true;
}

bool bus_can_read(const uint8_t *address)
{
    uint8_t byte;
    return bus_copy(&byte, address, 1);
}

size_t bus_readable_size(const uint8_t *start, size_t size)
{
    if (bus_can_read(start + size - GUEST_PAGE_SIZE))
        return size;
    if (!bus_can_read(start))
        return 0;
    size_t low = GUEST_PAGE_SIZE, high = size - GUEST_PAGE_SIZE;
    while (low < high) {
        size_t middle = page_floor((low + high) / 2);
        if (bus_can_read(start + middle))
            low = middle + GUEST_PAGE_SIZE;
        else
            high = middle;
    }
    return low;
}
