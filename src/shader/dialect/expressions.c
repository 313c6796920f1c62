// Expressions, with the brackets that WGSL demands, which also suit HLSL. An HLSL matrix has GLSL's
// columns as its rows, so indices and constructors stay as they are, and products change sides.
#include "shader/dialect/writer.h"

static Phrase atom(const char *text) {
    return (Phrase){text, LEVEL_ATOM};
}

const char *write_bracketed(Writer *writer, Phrase phrase, Level least) {
    return phrase.level >= least ? phrase.text : FORMAT("(%s)", phrase.text);
}

static Level level_of(GlslOperator op) {
    switch (op) {
    case GLSL_ADD ... GLSL_SUBTRACT: return LEVEL_SUM;
    case GLSL_MULTIPLY ... GLSL_REMAINDER: return LEVEL_PRODUCT;
    case GLSL_SHIFT_LEFT ... GLSL_SHIFT_RIGHT: return LEVEL_SHIFT;
    case GLSL_BIT_AND ... GLSL_BIT_OR: return LEVEL_BITS;
    case GLSL_AND: return LEVEL_AND;
    case GLSL_OR: return LEVEL_OR;
    default: return LEVEL_ORDER;
    }
}

Phrase write_operator(Writer *writer, GlslOperator op, Phrase a, Phrase b) {
    if (op == GLSL_XOR) op = GLSL_NOT_EQUAL;
    Level level = level_of(op), right = level + 1;
    if (level == LEVEL_SHIFT || level == LEVEL_BITS) right = LEVEL_UNARY;
    if (level == LEVEL_ORDER) right = LEVEL_SUM;
    if (level <= LEVEL_AND) right = LEVEL_ORDER;
    bool chains = a.level == level && level != LEVEL_ORDER && level != LEVEL_SHIFT &&
                  (level != LEVEL_BITS || a.op == op);
    return (Phrase){FORMAT("%s %s %s", chains ? a.text : write_bracketed(writer, a, right),
                           glsl_operator_spellings[op], write_bracketed(writer, b, right)),
                    level, op};
}

Phrase write_temporary(Writer *writer, const GlslType *type, const char *value, bool may_change) {
    const char *name = words_local(writer, "temp", true), *head = words_declare(writer, type, name);
    if (writer->is_wgsl) head = FORMAT("%s %s", may_change ? "var" : "let", value ? name : head);
    text_line(writer->text, "%s%s%s;", head, value ? " = " : "", value ?: "");
    return atom(name);
}

Phrase write_once(Writer *writer, const GlslType *type, Phrase phrase) {
    if (!strpbrk(phrase.text, " (")) return phrase;
    return write_temporary(writer, type, phrase.text, false);
}

Phrase write_part(Writer *writer, Phrase whole, const GlslType *type, int index) {
    const char *text = write_bracketed(writer, whole, LEVEL_ATOM);
    if (!type->length) return whole;
    if (glsl_is_vector(type)) return atom(FORMAT("%s.%c", text, "xyzw"[index]));
    if (type->base != GLSL_STRUCT) return atom(FORMAT("%s[%d]", text, index));
    return atom(FORMAT("%s.%s", text, words_legal(writer, type->fields.items[index]->name->text)));
}

static Phrase write_equality(Writer *writer, GlslOperator op, const GlslType *type, Phrase a,
                             Phrase b) {
    if (!type->length) return write_operator(writer, op, a, b);
    if (glsl_is_vector(type))
        return atom(FORMAT("%s(%s)", op == GLSL_EQUAL ? "all" : "any",
                           write_operator(writer, op, a, b).text));
    a = write_once(writer, type, a);
    b = write_once(writer, type, b);
    Phrase all = {0};
    for (int i = 0; i < type->length; i++) {
        Phrase one = write_equality(writer, op, glsl_part(type, i), write_part(writer, a, type, i),
                                    write_part(writer, b, type, i));
        all = i ? write_operator(writer, op == GLSL_EQUAL ? GLSL_AND : GLSL_OR, all, one) : one;
    }
    return all;
}

// WGSL has a matrix's sum and product, but nothing else that works on each element.
static Phrase write_by_columns(Writer *writer, GlslOperator op, const GlslType *const types[3],
                               Phrase a, Phrase b) {
    a = write_once(writer, types[0], a);
    b = write_once(writer, types[1], b);
    Phrase columns[4];
    for (int i = 0; i < types[2]->length; i++)
        columns[i] = write_operator(writer, op, write_part(writer, a, types[0], i),
                                    write_part(writer, b, types[1], i));
    return write_list(writer, words_type(writer, types[2]), columns, types[2]->length);
}

// The types are those of the two operands and of the result.
Phrase write_arithmetic(Writer *writer, GlslOperator op, const GlslType *const types[3], Phrase a,
                        Phrase b) {
    bool has_matrix = glsl_is_matrix(types[0]) || glsl_is_matrix(types[1]);
    if (op == GLSL_EQUAL || op == GLSL_NOT_EQUAL) return write_equality(writer, op, types[0], a, b);
    if (!writer->is_wgsl) {
        bool is_product = op == GLSL_MULTIPLY && has_matrix && types[0]->length && types[1]->length;
        return is_product ? write_list(writer, "mul", (Phrase[]){b, a}, 2)
                          : write_operator(writer, op, a, b);
    }
    if (has_matrix && op != GLSL_MULTIPLY && (op == GLSL_DIVIDE || types[0] != types[1]))
        return write_by_columns(writer, op, types, a, b);
    if (op >= GLSL_SHIFT_LEFT && op <= GLSL_BIT_OR) {
        const GlslType *count = glsl_vector(writer->unit, GLSL_UINT, glsl_width(types[2]));
        a = write_conversion(writer, a, types[0], types[2]);
        b = write_conversion(writer, b, types[1], glsl_is_shift(op) ? count : types[2]);
    }
    return write_operator(writer, op, a, b);
}

Phrase *write_arguments(Writer *writer, const GlslExpression *expression) {
    int count = expression->args.count, last_effect = 0;
    for (int i = 1; i < count; i++)
        if (has_effects(writer, expression->args.items[i])) last_effect = i;
    Phrase *args = ARENA_ARRAY(writer->arena, Phrase, count);
    for (int i = 0; i < count; i++) {
        const GlslExpression *arg = expression->args.items[i];
        args[i] = write_expression(writer, arg);
        bool is_place =
            glsl_changed_variable(expression, i) || (i == 0 && expression->kind == GLSL_INDEX);
        if (i < last_effect && !is_place && arg->kind != GLSL_LITERAL && arg->type->leaf_count)
            args[i] = write_temporary(writer, arg->type, args[i].text, false);
    }
    return args;
}

static Phrase write_literal(Writer *writer, const GlslExpression *literal) {
    GlslBase base = literal->type->base;
    const char *text = literal->name ? literal->name->text : "";
    if (base == GLSL_BOOL) return atom(literal->number != 0 ? "true" : "false");
    if (base == GLSL_FLOAT) return atom(strpbrk(text, ".eE") ? text : FORMAT("%s.0", text));
    if (literal->number < 0 || !strpbrk(text, "xX")) text = FORMAT("%.0f", literal->number);
    return (Phrase){FORMAT("%s%s", text, base == GLSL_UINT ? "u" : ""),
                    literal->number < 0 ? LEVEL_UNARY : LEVEL_ATOM};
}

static Phrase write_unary(Writer *writer, const GlslExpression *unary) {
    Phrase operand = write_expression(writer, unary->args.items[0]);
    if (writer->is_wgsl && unary->op == GLSL_SUBTRACT && unary->type->base == GLSL_UINT)
        return write_operator(writer, GLSL_SUBTRACT, atom("0u"), operand);
    if (writer->is_wgsl && glsl_is_matrix(unary->type))
        return write_operator(writer, GLSL_MULTIPLY, (Phrase){"-1.0", LEVEL_UNARY}, operand);
    return (Phrase){FORMAT("%s%s", glsl_operator_spellings[unary->op],
                           write_bracketed(writer, operand, LEVEL_ATOM)),
                    LEVEL_UNARY};
}

static Phrase write_access(Writer *writer, const GlslExpression *access) {
    const Phrase *args = write_arguments(writer, access);
    const GlslExpression *whole = access->args.items[0];
    if (access->kind == GLSL_MEMBER) return write_part(writer, args[0], whole->type, access->field);
    const char *text = write_bracketed(writer, args[0], LEVEL_ATOM);
    if (access->kind == GLSL_INDEX) return atom(FORMAT("%s[%s]", text, args[1].text));
    char letters[5] = {0};
    for (int i = 0; i < glsl_width(access->type); i++) letters[i] = "xyzw"[access->lanes[i]];
    return atom(FORMAT("%s.%s", text, letters));
}

static Phrase write_builtin(Writer *writer, const GlslExpression *call) {
    const GlslBuiltin *builtin = call->builtin;
    const char *name = builtin->how == BY_SELECTING ? "select" : builtin->name;
    if (builtin->how == BY_OPERATION && builtin->op == OP_ATAN2) name = "atan2";
    const Spelling *spelling = writer->dialect->spellings;
    while (spelling->name && strcmp(spelling->name, name) != 0) spelling++;
    if (spelling->name ? !spelling->pattern : builtin->how == BY_DEFINITION)
        return write_call(writer, call, glsl_definition(writer->unit, call));
    Phrase *args = write_arguments(writer, call);
    if (!spelling->name) return write_list(writer, name, args, call->args.count);
    const char *text = words_fill(writer, spelling->pattern, call->type, args);
    if (builtin->how != BY_OPERATOR) return atom(text);
    return (Phrase){text, builtin->op == GLSL_NOT ? LEVEL_UNARY : LEVEL_ORDER};
}

static Phrase write_binary(Writer *writer, const GlslExpression *binary) {
    if (binary->op == GLSL_AND || binary->op == GLSL_OR) return write_choice(writer, binary);
    const Phrase *args = write_arguments(writer, binary);
    const GlslType *types[] = {binary->args.items[0]->type, binary->args.items[1]->type,
                               binary->type};
    return write_arithmetic(writer, binary->op, types, args[0], args[1]);
}

Phrase write_expression(Writer *writer, const GlslExpression *expression) {
    switch (expression->kind) {
    case GLSL_LITERAL: return write_literal(writer, expression);
    case GLSL_NAME: {
        const char *name = map_get(&writer->names, (uintptr_t)expression->variable);
        if (!name)
            glsl_fail(writer->unit, expression->span, "`%s` is not declared",
                      expression->name->text);
        return (Phrase){name, *name == '*' ? LEVEL_UNARY : LEVEL_ATOM};
    }
    case GLSL_UNARY: return write_unary(writer, expression);
    case GLSL_BINARY: return write_binary(writer, expression);
    case GLSL_ASSIGN: return write_assignment(writer, expression, true);
    case GLSL_CHOICE: return write_choice(writer, expression);
    case GLSL_CALL: return write_call(writer, expression, expression->function);
    case GLSL_BUILTIN: return write_builtin(writer, expression);
    case GLSL_CONSTRUCT: return write_constructor(writer, expression);
    case GLSL_SEQUENCE:
        write_effects(writer, expression->args.items[0]);
        return write_expression(writer, expression->args.items[1]);
    default: return write_access(writer, expression);
    }
}
