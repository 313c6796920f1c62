// The memory that each thread keeps for running tapes. It is freed when the thread ends.
#pragma once

#include "cpu/tape/memo.h"

// To be used like a stack.
Arena *thread_scratch(void);

// A direct-mapped table, which all memos share.
MemoEntry *memo_table(void);
