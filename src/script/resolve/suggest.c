// Suggests names for a misspelt one, by Damerau-Levenshtein distance (Damerau, 1964).
#include <ctype.h>
#include <sys/param.h>

#include "script/eval/eval.h"

enum { LONGEST_WORD = 40 };

static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int table[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (int i = 0; i <= a_length; i++) {
        for (int k = 0; k <= b_length; k++) {
            int *best = &table[i][k];
            *best = i + k;
            if (i == 0 || k == 0) continue;
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[k - 1]);
            *best = MIN(table[i - 1][k - 1] + differs, MIN(table[i - 1][k], best[-1]) + 1);
            if (i > 1 && k > 1 && a[i - 1] == b[k - 2] && a[i - 2] == b[k - 1])
                *best = MIN(*best, table[i - 2][k - 2] + 1);
        }
    }
    return table[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    int length = (int)strnlen(suggestion->word, LONGEST_WORD + 1);
    int candidate_length = (int)strnlen(candidate, LONGEST_WORD + 1);
    if (length > LONGEST_WORD || candidate_length > LONGEST_WORD) return;
    int distance = edit_distance(suggestion->word, length, candidate, candidate_length);
    // A word cut short, as in `pos` for `position`, counts as one edit.
    if (length >= 3 && distance > 1 && strncmp(suggestion->word, candidate, (size_t)length) == 0)
        distance = 1;
    if (distance > (length + 1) / 3 || (suggestion->best && distance >= suggestion->distance))
        return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}

const char *suggestion_line(Eval *eval, const Suggestion *suggestion) {
    if (!suggestion->best) return "";
    return arena_format(eval->arena, "\ndid you mean `%s`?", suggestion->best);
}
