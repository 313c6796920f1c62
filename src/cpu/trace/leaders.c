// Lets neighbouring points share a piece of work: one leads, and the others take its answer.
#include "cpu/trace/tracer.h"

enum { ARG_SOURCE, ARG_POINT, ARG_REACH = 4 };

// Followers are looked for among so many lanes after their leader, which is a few rows of a tile.
enum { WINDOW = 80 };

// Takes the lanes near the leader out of `left`, and tells them how far back it is.
static void enlist_followers(const Question *question, int leader, Mask *left) {
    float own[ARG_REACH];
    for (int i = 0; i < ARG_REACH; i++) own[i] = ((const float *)question->args[i])[leader];
    int end = vectors_for(leader + WINDOW);
    for (int v = leader / LANES; v < end && v < question->vectors; v++) {
        Floats lag = lane_numbers() + (float)(v * LANES - leader), square = splat(0);
#pragma GCC unroll 3
        for (int i = ARG_POINT; i < ARG_REACH; i++)
            square = mul_add(question->args[i][v] - own[i], question->args[i][v] - own[i], square);
        Floats reach = question->args[ARG_REACH][v];
        Mask is_near = (square < reach * reach) & (lag < WINDOW) &
                       (question->args[ARG_SOURCE][v] == own[ARG_SOURCE]);
        Mask follows = left[v] & (is_near | (lag == 0));
        question->results[0][v] = choose(follows, lag, question->results[0][v]);
        left[v] ^= follows;
    }
}

static void find_leaders(const Question *question) {
    fill(question->results[0], question->vectors, splat(0));
    Mask left[VECTORS];
    memcpy(left, question->mask, (size_t)question->vectors * sizeof *left);
    for (int v = 0; v < question->vectors; v++)
        for (unsigned bits; (bits = bits_of(left[v]));)
            enlist_followers(question, v * LANES + __builtin_ctz(bits), left);
}

static void pass_answers(Tracer *tracer, const Question *question) {
    const Floats *own = question->args[1];
    const float *lags = (const float *)question->args[0];
    Mask any = {0};
    for (int v = 0; v < question->vectors; v++) any |= question->mask[v] & (own[v] != 0);
    tracer->has_met_hidden_face |= bits_of(any) != 0;
    fill(question->results[0], question->vectors, splat(0));
    for (int v = 0; v < question->vectors && bits_of(any); v++)
        for (unsigned bits = bits_of(question->mask[v]); bits; bits &= bits - 1) {
            int lane = v * LANES + __builtin_ctz(bits);
            ((float *)question->results[0])[lane] = ((const float *)own)[lane - (int)lags[lane]];
        }
}

void answer_leaders(Tracer *tracer, const Question *question) {
    if (question->query == QUERY_LEADER)
        find_leaders(question);
    else
        pass_answers(tracer, question);
}
