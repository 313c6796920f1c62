// Scalars that are worked out while checking. An `#if` comes here unchecked, and is all ints.
#include <math.h>

#include "glsl/check/builtins.h"
#include "glsl/check/check.h"

// Each constant may name the one before it twice, so a short file could ask for endless work.
enum { MAX_CONSTANT_STEPS = 1 << 24 };

static uint32_t bits_of(double number) {
    return isfinite(number) ? (uint32_t)(int64_t)fmod(number, 0x1p32) : 0;
}

double check_wrap(GlslBase base, double number) {
    return base == GLSL_UINT ? (double)bits_of(number) : (double)(int32_t)bits_of(number);
}

double check_fold(GlslOperator op, GlslBase base, double a, double b) {
    uint32_t x = bits_of(a), y = bits_of(b);
    switch (op) {
    case GLSL_ADD: return check_wrap(base, a + b);
    case GLSL_SUBTRACT: return check_wrap(base, a - b);
    case GLSL_MULTIPLY: return check_wrap(base, x * y);
    case GLSL_DIVIDE: return check_wrap(base, a / b);
    case GLSL_REMAINDER: return check_wrap(base, fmod(a, b));
    case GLSL_SHIFT_LEFT: return check_wrap(base, x << (y & 31));
    case GLSL_SHIFT_RIGHT: return floor(ldexp(a, -(int)(y & 31)));
    case GLSL_BIT_AND: return check_wrap(base, x & y);
    case GLSL_BIT_XOR: return check_wrap(base, x ^ y);
    case GLSL_BIT_OR: return check_wrap(base, x | y);
    case GLSL_LESS: return a < b;
    case GLSL_LESS_EQUAL: return a <= b;
    case GLSL_GREATER: return a > b;
    case GLSL_GREATER_EQUAL: return a >= b;
    case GLSL_EQUAL: return a == b;
    case GLSL_AND: return a != 0 && b != 0;
    case GLSL_OR: return a != 0 || b != 0;
    default: return a != b;
    }
}

static double binary(GlslOperator op, GlslBase base, double a, double b) {
    if (base != GLSL_FLOAT) return check_fold(op, base, a, b);
    return (float)op_table[OP_ADD + (op - GLSL_ADD)].value(a, b, 0);
}

static _Noreturn void refuse(GlslUnit *unit, const GlslExpression *expression) {
    glsl_fail(unit, expression->span, "this must be a constant number");
}

static double constant(GlslUnit *unit, const GlslExpression *expression, int depth) {
    GlslBase base = expression->type ? expression->type->base : GLSL_INT;
    double args[3] = {0};
    if (++unit->constant_steps > MAX_CONSTANT_STEPS)
        glsl_fail(unit, expression->span, "constants take more than %d steps", MAX_CONSTANT_STEPS);
    if (expression->args.count > COUNT_OF(args) || depth > GLSL_MAX_NESTING ||
        (expression->type && !glsl_is_scalar(expression->type)))
        refuse(unit, expression);
    for (int i = 0; i < expression->args.count; i++)
        args[i] = constant(unit, expression->args.items[i], depth + 1);
    switch (expression->kind) {
    case GLSL_LITERAL: return expression->number;
    case GLSL_BINARY: return binary(expression->op, base, args[0], args[1]);
    case GLSL_CHOICE: return args[args[0] != 0 ? 1 : 2];
    case GLSL_UNARY:
        if (expression->op == GLSL_NOT) return args[0] == 0;
        return binary(GLSL_SUBTRACT, base, expression->op == GLSL_BIT_NOT ? -1 : 0, args[0]);
    case GLSL_CONSTRUCT:
        if (base == GLSL_BOOL) return args[0] != 0;
        return base == GLSL_FLOAT ? args[0] : check_wrap(base, args[0]);
    case GLSL_BUILTIN:
        if (expression->builtin->how != BY_OPERATION || !op_table[expression->builtin->op].value)
            break;
        return (float)op_table[expression->builtin->op].value(args[0], args[1], args[2]);
    case GLSL_NAME:
        if (!(expression->variable->qualifiers & GLSL_CONST) || !expression->variable->value) break;
        if (expression->variable->failure) glsl_fail_again(unit, expression->variable->failure);
        return constant(unit, expression->variable->value, depth + 1);
    default: break;
    }
    refuse(unit, expression);
}

double check_constant(GlslUnit *unit, const GlslExpression *expression) {
    return constant(unit, expression, 0);
}
