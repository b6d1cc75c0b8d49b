#include "emu/memory/bus_errors.h"

#include <errno.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "emu/memory/pages.h"

/* A signal handler belongs to the process, and has no argument by which to find its objects. */
static GSList *watches;
static struct sigaction outer_action;
static _Thread_local sigjmp_buf *volatile way_out; /* of bus_copy */

static bool patch_page(BusWatch *watch, uint8_t *address)
{
    if ((uintptr_t)address - (uintptr_t)watch->start >= watch->size)
        return false;
    atomic_compare_exchange_strong(&watch->missed, &(uint8_t *){NULL}, address);
    size_t page_size = (size_t)getpagesize();
    return mmap(address - (uintptr_t)address % page_size, page_size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static void handle_bus_error(int number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
    int saved_errno = errno;
    bool was_sent = info->si_code <= 0;
    if (way_out && !was_sent)
        siglongjmp(*way_out, 1);
    for (const GSList *link = watches; link && !was_sent; link = link->next) {
        if (patch_page(link->data, info->si_addr)) {
            errno = saved_errno;
            return;
        }
    }
    /* A real fault comes again by itself; a signal that somebody sent does not. */
    sigaction(number, &outer_action, NULL);
    if (was_sent)
        raise(number);
}

void bus_watch(BusWatch *watch)
{
    /* The signal stays unblocked, so that bus_copy need not save and restore the mask. */
    struct sigaction action = {.sa_sigaction = handle_bus_error,
                               .sa_flags = SA_SIGINFO | SA_NODEFER};
    if (!watches)
        sigaction(SIGBUS, &action, &outer_action);
    watches = g_slist_prepend(watches, watch);
}

void bus_unwatch(BusWatch *watch)
{
    watches = g_slist_remove(watches, watch);
    if (!watches)
        sigaction(SIGBUS, &outer_action, NULL);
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
