// Measures a finished instance while the script is still being compiled, one point at a time.
#pragma once

#include "ir/program/program.h"
#include "script/builtins/shading/shading.h"

// One result of an instance's kernels, with its own copy of the numbers that change with time.
typedef struct {
    const Program *program;
    double *inputs, *values;
    Operand *row;
    int row_length;
    int first_operand, operand_count; // Of the kernel's, in the row.
    float *uniforms;
    bool has_safe_step;
} Gauge;

static inline const Operand *instance_row(const Scene *scene, const Instance *instance) {
    return scene->operands.items + instance->data;
}

// `weight` is 1 for a point, and 0 for a direction.
void row_to_local(const Operand *row, const double world[3], double weight, double local[3]);

// For one of the instance's distances.
Gauge gauge_new(Arena *arena, Eval *eval, const Scene *scene, const Instance *instance, int which);

// For a field of its material, on a surface that faces up. It reads as the mean of its numbers.
Gauge gauge_of_field(Arena *arena, Eval *eval, const Scene *scene, const Instance *instance,
                     SurfaceField field);

double gauge_read(const Gauge *gauge, const double local[3]);

// What a field of a material depends on.
enum { READS_POINT = 1, READS_NORMAL = 2, READS_UNIFORM = 4 };
unsigned field_reads(const Scene *scene, const Instance *instance, SurfaceField field);

// Whether a field has this value all over an instance, at every moment.
bool field_is_always(Eval *eval, const Instance *instance, SurfaceField field, double value);
