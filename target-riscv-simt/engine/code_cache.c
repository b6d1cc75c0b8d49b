/* Keeps an engine's decoded code blocks, by PC and kind. */
#include "target-riscv-simt/engine/engine.h"

const CodeBlock no_block = {.pc = UINT64_MAX, .last_pc = UINT64_MAX, .length = INT32_MAX};

static void forget_recent(CodeCache *cache)
{
    for (CodeBlockKind kind = 0; kind < BLOCK_KINDS; kind++) {
        for (unsigned i = 0; i < RECENT_BLOCKS; i++)
            cache->recent[kind][i] = (CodeBlock *)&no_block;
    }
}

void code_cache_init(CodeCache *cache)
{
    for (CodeBlockKind kind = 0; kind < BLOCK_KINDS; kind++)
        cache->tables[kind] = g_hash_table_new(NULL, NULL);
    cache->blocks = g_ptr_array_new_with_free_func(g_free);
    cache->bytes = 0;
    forget_recent(cache);
}

void code_cache_flush(CodeCache *cache)
{
    for (CodeBlockKind kind = 0; kind < BLOCK_KINDS; kind++)
        g_hash_table_remove_all(cache->tables[kind]);
    g_ptr_array_set_size(cache->blocks, 0);
    cache->bytes = 0;
    forget_recent(cache);
}

void code_cache_clear(CodeCache *cache)
{
    for (CodeBlockKind kind = 0; kind < BLOCK_KINDS; kind++)
        g_hash_table_unref(cache->tables[kind]);
    g_ptr_array_unref(cache->blocks);
}

/* A cached block that runs past `limit`, where another path waits, is replaced for good by one that
 * ends there. Lanes that have reconverged at a PC once are likely to do so again. */
CodeBlock *code_cache_find(Engine *engine, CodeBlockKind kind, GuestAddr pc, GuestAddr limit)
{
    CodeCache *cache = &engine->core.code;
    CodeBlock *block = g_hash_table_lookup(cache->tables[kind], GSIZE_TO_POINTER(pc));
    if (!block || (block->last_pc >= limit && block->length > 1)) {
        size_t size;
        block = translate_block(engine, kind, pc, limit, &size);
        cache->bytes += size;
        g_ptr_array_add(cache->blocks, block);
        g_hash_table_insert(cache->tables[kind], GSIZE_TO_POINTER(pc), block);
    }
    *code_cache_recent(cache, kind, pc) = block;
    return block;
}
