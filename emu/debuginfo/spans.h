/* Finds the address range that holds an address, among many that may nest or overlap. The arrays'
 * elements are structures that begin with a Span. */
#pragma once

#include <glib.h>

#include "emu/base/types.h"

typedef struct Span {
    GuestAddr start, end;
    const struct Span *outer; /* the nearest earlier span that holds `start`, or NULL */
} Span;

static inline Span *span_at(const GArray *spans, size_t index)
{
    return (Span *)(spans->data + index * g_array_get_element_size((GArray *)spans));
}

static inline int span_compare(const void *first, const void *second)
{
    const Span *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

/* Goes outwards from `span`, and returns the first span that ends above the address, or NULL. */
static inline const Span *span_around(const Span *span, GuestAddr address)
{
    while (span && span->end <= address)
        span = span->outer;
    return span;
}

/* Sorts and links an array for searching; it must not change afterwards. `compare` must order by
 * start, as span_compare does. Among spans with one start, a search finds the one that `compare`
 * puts last. The array is reversed before the stable sort, so ties go to the first one added. */
static inline void spans_index(GArray *spans, GCompareFunc compare)
{
    size_t size = g_array_get_element_size(spans);
    g_autofree char *added = g_memdup2(spans->data, spans->len * size);
    for (size_t i = 0; i < spans->len; i++)
        memcpy(span_at(spans, i), added + (spans->len - 1 - i) * size, size);
    g_array_sort(spans, compare); /* which is stable */
    for (size_t i = 0; i < spans->len; i++) {
        Span *span = span_at(spans, i);
        span->outer = i ? span_around(span_at(spans, i - 1), span->start) : NULL;
    }
}

/* How many start at or below the address. */
static inline size_t spans_count_up_to(const GArray *spans, GuestAddr address)
{
    size_t low = 0, high = spans->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (span_at(spans, middle)->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Of the elements that hold the address, the one that starts last; or NULL. */
static inline void *spans_find(const GArray *spans, GuestAddr address)
{
    size_t count = spans_count_up_to(spans, address);
    return count ? (void *)span_around(span_at(spans, count - 1), address) : NULL;
}
