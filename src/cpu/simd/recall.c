// Runs a tape that has a memo. A value is the same whether it was found or worked out, so what the
// table holds never changes a result.
#include "cpu/simd/recall.h"

#include "base/map.h"
#include "cpu/tape/scratch.h"
#include "cpu/trace/tracer.h"

// A run is a row of lanes in the same cell. Runs are filled in order, each with whole vectors, so
// what one writes past its end is written over.
static inline void fill_run(Slot *values, int count, const MemoEntry *entry, int first, int end) {
    for (int lane = first; lane < end; lane += LANES)
        for (int i = 0; i < count; i++)
            *(LooseFloats *)(values[i].lanes + lane) = (Floats)((Words){0} + entry->values[i]);
}

static inline uint32_t bits_at(const Slot *slots, int slot, int lane) {
    uint32_t bits;
    memcpy(&bits, &slots[slot].lanes[lane], sizeof bits);
    return bits;
}

static inline bool is_entry_for(const MemoEntry *entry, uint64_t tag, const Slot *keys, int lane) {
    bool is_same = entry->tag == tag;
    for (int key = 0; key < MEMO_KEYS; key++)
        is_same &= entry->keys[key] == bits_at(keys, key, lane);
    return is_same;
}

static inline MemoEntry *entry_for(MemoEntry *table, uint64_t tag, const Slot *keys, int lane) {
    for (int key = 0; key < MEMO_KEYS; key++)
        tag = (tag ^ tag >> 32 ^ bits_at(keys, key, lane)) * 0x9e3779b97f4a7c15U;
    return &table[tag >> (64 - MEMO_ENTRY_BITS)];
}

// Leaves the first lane of each run, and after them `count`. Returns how many runs there are.
static int find_runs(const Slot *keys, int count, int firsts[]) {
    int runs = 1;
    firsts[0] = 0;
    for (int lane = 1; lane < count; lane += LANES) {
        Mask differs = {0};
        for (int key = 0; key < MEMO_KEYS; key++)
            differs |= (Mask) * (const LooseFloats *)(keys[key].lanes + lane) ^
                       (Mask) * (const LooseFloats *)(keys[key].lanes + lane - 1);
        unsigned bits = bits_of((differs != 0) & (lane_numbers() < (float)(count - lane)));
        for (; bits; bits &= bits - 1) firsts[runs++] = lane + __builtin_ctz(bits);
    }
    firsts[runs] = count;
    return runs;
}

static void read_miss(MemoEntry *entry, uint64_t tag, const Memo *memo, const Slot *misses,
                      int miss) {
    entry->tag = tag;
    for (int key = 0; key < MEMO_KEYS; key++) entry->keys[key] = bits_at(misses, key, miss);
    for (int i = 0; i < memo->value_count; i++)
        entry->values[i] = bits_at(misses, MEMO_KEYS + i, miss);
}

void interpret_with_memo(const Memo *memo, Slot *slots, const float *operands, int count) {
    interpret(NULL, memo->keys, slots, operands, count);
    Slot *keys = &slots[memo->key_slot], *misses = &slots[memo->miss_slot];
    MemoEntry *table = memo_table(), *entries[BATCH_SIZE];
    uint64_t tag =
        hash_mix(hash_bytes(operands, (size_t)memo->operand_count * sizeof(float)), memo->epoch) |
        1;
    int firsts[BATCH_SIZE + 1], missed[BATCH_SIZE], runs = find_runs(keys, count, firsts),
                                                    miss_count = 0;
    for (int run = 0; run < runs; run++) {
        entries[run] = entry_for(table, tag, keys, firsts[run]);
        if (is_entry_for(entries[run], tag, keys, firsts[run])) continue;
        for (int key = 0; key < MEMO_KEYS; key++)
            misses[key].lanes[miss_count] = keys[key].lanes[firsts[run]];
        missed[miss_count++] = run;
    }
    if (miss_count > 0) interpret(NULL, memo->cell, slots, operands, miss_count);
    for (int run = 0, miss = 0; run < runs; run++) {
        MemoEntry fresh, *entry = entries[run];
        if (miss < miss_count && missed[miss] == run)
            read_miss(entry = &fresh, tag, memo, misses, miss++);
        fill_run(keys + MEMO_KEYS, memo->value_count, entry, firsts[run], firsts[run + 1]);
    }
    // Only now may the entries that this batch has found be replaced.
    for (int miss = 0; miss < miss_count; miss++)
        read_miss(entries[missed[miss]], tag, memo, misses, miss);
    interpret(NULL, memo->rest, slots, operands, count);
}
