// Interval arithmetic as a formula, for boxes that must follow time and the params. A jet is the
// value at the low corner, and the two ends of the range.
#include "ir/passes/node_ranges.h"

enum { VALUE, LOW, HIGH, JET_SIZE };

Range range_of_instruction(const Lifter *lifter, int position, const Range args[3]) {
    Graph *graph = lifter->graph;
    const Instruction *in = lifted_at(lifter, position);
    if (in->op == OP_TEXTURE && in->texture->polyhedron) return (Range){NUM(-VAST), NUM(VAST)};
    if (in->op == OP_TEXTURE) return (Range){NUM(0), NUM(texture_ceiling(in->texture))};
    Range range;
    if (in->op == OP_MUL && args[0].low == args[0].high)
        range = range_times(graph, args[1], args[0].low);
    else if (in->op == OP_MUL && args[1].low == args[1].high)
        range = range_times(graph, args[0], args[1].low);
    else if (in->op == OP_DIV && args[1].low == args[1].high)
        range = range_times(graph, args[0], OP2(DIV, NUM(1), args[1].low));
    else
        range = range_of_op(graph, in->op, args[0], args[1], args[2], in->is_boolean);
    const Sawtooth *sawtooth = &lifter->patterns.sawteeth[position];
    if (sawtooth->phase < 0) return range;
    return (Range){OP2(MAX, range.low, NUM(sawtooth->range.low)),
                   OP2(MIN, range.high, NUM(sawtooth->range.high))};
}

static Jet fixed(const Lifter *lifter, const Node *value) {
    (void)lifter;
    return (Jet){{value, value, value}};
}

static Jet rule(Lifter *lifter, int position) {
    Range args[3];
    for (int k = 0; k < 3; k++) {
        bool is_given = lifted_at(lifter, position)->args[k] >= 0;
        const Jet *arg = lifted_argument(lifter, position, is_given ? k : 0);
        args[k] = (Range){arg->at[LOW], arg->at[HIGH]};
    }
    Range range = range_of_instruction(lifter, position, args);
    return (Jet){{lifted_value(lifter, position), range.low, range.high}};
}

void pass_range(Graph *graph, PassInput input, const Node *high, const Node *range[2]) {
    static const Pass pass = {JET_SIZE, HIGH, false, fixed, rule};
    Jet point[4];
    for (int i = 0; i < high->width; i++) {
        const Node *low = ir_lane(graph, input.args[0], i);
        point[i] = (Jet){{low, low, ir_lane(graph, high, i)}};
    }
    Jet jet = lift(graph, &pass, input, point, NULL);
    range[0] = jet.at[LOW], range[1] = jet.at[HIGH];
}
