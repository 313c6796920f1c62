// Interned names: two names from one table are equal when their addresses are.
#pragma once

#include "base/map.h"

typedef struct {
    const char *text;
    int length;
    int id; // Counts up from 0 within the table, to index arrays by.
} Name;

// Give it an arena and leave the rest zeroed. One table serves all the files of a script.
typedef struct {
    Arena *arena;
    Map map;
    int count;
} Names;

const Name *names_intern(Names *names, const char *text, size_t length);
