/* gcc's own is for C alone. In C++ this gives the names of <atomic>, as C++23 has it. */
#pragma GCC system_header

#ifndef __cplusplus
#include_next <stdatomic.h>
#elif !defined(_SIMT_STDATOMIC_H)
#define _SIMT_STDATOMIC_H

#include <atomic>

#define _Atomic(type) std::atomic<type>

#define __SIMT_USE_TYPE(name, type) using std::atomic_##name;
#define __SIMT_USE_FUNCTION(name, method)                                                          \
    using std::name;                                                                               \
    using std::name##_explicit;

__SIMT_ATOMIC_TYPES(__SIMT_USE_TYPE)
__SIMT_ATOMIC_FUNCTIONS(__SIMT_USE_FUNCTION)
__SIMT_USE_FUNCTION(atomic_compare_exchange_weak, )
__SIMT_USE_FUNCTION(atomic_compare_exchange_strong, )

using std::atomic_flag;
using std::atomic_init;
using std::atomic_is_lock_free;
using std::atomic_signal_fence;
using std::atomic_thread_fence;
using std::memory_order;
using std::memory_order_acq_rel;
using std::memory_order_acquire;
using std::memory_order_consume;
using std::memory_order_relaxed;
using std::memory_order_release;
using std::memory_order_seq_cst;

#endif
