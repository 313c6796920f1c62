// What a word that means nothing may have been meant as.
#pragma once

// Keeps the candidate that is nearest to a misspelt word, if any is near enough.
typedef struct {
    const char *word, *best;
    int distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);

// Advice on another tool's word, or NULL.
const char *suggestion_for_foreign_word(const char *word);
