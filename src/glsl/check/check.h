// Gives each name its meaning and each expression its type. The rules are those of desktop GLSL,
// which accepts all that GLSL ES does, and turns an int into a float by itself.
#pragma once

#include "glsl/unit.h"

typedef struct {
    GlslUnit *unit;
    GlslFunction *function;
    int position;              // Only the items of the file up to this one can be seen.
    LIST(const Name *) locals; // Those in scope, in the order of their declarations.
    int loop_depth, switch_depth;
} Checker;

// declarations.c

void check_item(GlslUnit *unit, GlslStatement *item, int position);
void check_declaration(Checker *checker, GlslStatement *declaration);
void check_declare(Checker *checker, const Name *name, GlslMeaning meaning);
void check_leave_scope(Checker *checker, int local_count);
const GlslMeaning *check_meaning(const Checker *checker, const Name *name);

// The type that an expression spells, or NULL if it starts with any other name.
const GlslType *check_type_or_not(Checker *checker, GlslExpression *written);

// statements.c

void check_body(GlslUnit *unit, GlslFunction *function, GlslStatement *body);

// expressions.c

const GlslType *check_expression(Checker *checker, GlslExpression *expression);
void check_target(Checker *checker, const GlslExpression *target);

// Whether a value of one type can stand for the other, with no constructor.
bool check_converts(const GlslType *from, const GlslType *to);

// Wraps a checked expression in a conversion, unless it has the type.
void check_convert(GlslUnit *unit, GlslExpression **place, const GlslType *type);

// Checks an expression that must give this type.
void check_as(Checker *checker, GlslExpression **place, const GlslType *type);

// calls.c

void check_call(Checker *checker, GlslExpression *call);

// Makes it a constructor of this type, once its arguments are checked.
void check_constructor(Checker *checker, GlslExpression *call, const GlslType *type);

// constants.c

// The value of a scalar that must be known before anything runs: an `#if`, or an array's length.
double check_constant(GlslUnit *unit, const GlslExpression *expression);

// An operator on two whole numbers of 32 bits, or a comparison of any numbers.
double check_fold(GlslOperator op, GlslBase base, double a, double b);

// The number of this type that has the same low 32 bits.
double check_wrap(GlslBase base, double number);
