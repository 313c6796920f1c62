// The plain evaluator: a program at one point, straight from the table of operations. It serves the
// front end, and is the reference for the vector code.
#include <assert.h>
#include <math.h>

#include "ir/polyhedron/polyhedron.h"
#include "ir/program/program.h"

static double texel(const Instruction *in, const double place[3]) {
    if (in->texture->polyhedron)
        return in->index ? 0 : polyhedron_distance(in->texture->polyhedron, place);
    float value = 0;
    texture_sample(in->texture, in->index, &(float){(float)place[0]}, &(float){(float)place[1]},
                   &value, 1);
    return value;
}

// A distance changes no faster than the point does.
Interval program_texel_range(const Instruction *in, const Interval box[3]) {
    if (!in->texture->polyhedron) return (Interval){0, texture_ceiling(in->texture)};
    if (in->index) return (Interval){0, 0};
    double centre[3], square = 0;
    for (int axis = 0; axis < 3; axis++) {
        double half = (box[axis].high - box[axis].low) / 2;
        centre[axis] = box[axis].low + half;
        square += half * half;
    }
    if (!isfinite(square)) return (Interval){-INFINITY, INFINITY};
    double distance = texel(in, centre);
    double low = fmax(distance - sqrt(square), polyhedron_floor(in->texture->polyhedron, box));
    return (Interval){low, distance + sqrt(square)};
}

int program_jump(const Program *program, int position, bool is_running, double *trips) {
    int loop = program_loop_at(program, position);
    *trips = position == loop ? 0 : *trips + 1;
    return is_running && *trips < program->code[loop].index ? loop : program->code[loop].args[1];
}

void program_run(const Program *program, const float *uniforms, const double *inputs,
                 double *values, double *results) {
    for (int i = 0; i < program->length; i++) {
        const Instruction *in = &program->code[i];
        double args[3];
        for (int k = 0; k < 3; k++) args[k] = in->args[k] >= 0 ? values[in->args[k]] : 0;
        switch (in->op) {
        case OP_CONSTANT: values[i] = in->value; break;
        case OP_INPUT: values[i] = inputs[in->index]; break;
        case OP_UNIFORM: values[i] = uniforms[in->index]; break;
        case OP_TEXTURE: values[i] = texel(in, args); break;
        case OP_CARRY: values[i] = args[0]; break;
        case OP_ASSIGN: values[in->args[0]] = args[1]; break;
        case OP_LOOP:
        case OP_END: {
            int loop = program_loop_at(program, i);
            i = program_jump(program, i, values[program->code[loop].args[0]] != 0, &values[loop]);
            break;
        }
        default:
            assert(op_is_primitive(in->op));
            values[i] = op_table[in->op].value(args[0], args[1], args[2]);
        }
    }
    for (int i = 0; i < program->result_count; i++) results[i] = values[program->results[i]];
}

void ir_evaluate(const Node *node, const float *uniforms, double *values) {
    if (node->op == OP_CONSTANT) {
        memcpy(values, node->values, node->width * sizeof(double));
        return;
    }
    Arena *arena = arena_new();
    const Program *program = program_of_nodes(arena, &node, 1);
    double no_inputs[1] = {0};
    program_run(program, uniforms, no_inputs, ARENA_ARRAY(arena, double, program->length), values);
    arena_free(arena);
}
