// Expressions that change something, or that must not be worked out unless a condition holds.
#include "shader/dialect/writer.h"

typedef struct {
    Writer *writer;
    bool has_effects, has_calls;
} Findings;

static bool changes_globals(Writer *writer, GlslFunction *function) {
    const GlslEffects *effects = map_get(&writer->made, (uintptr_t)function);
    if (!effects) {
        GlslEffects found = {writer->unit};
        glsl_note_function(&found, function);
        effects = arena_copy(writer->arena, &found, sizeof found);
        map_put(writer->arena, &writer->made, (uintptr_t)function, effects);
    }
    return effects->assigns_a_global;
}

static void note(void *context, const GlslExpression *expression) {
    Findings *findings = context;
    if (expression->kind == GLSL_CALL) {
        findings->has_calls = true;
        findings->has_effects |= changes_globals(findings->writer, expression->function);
    }
    for (int i = 0; i < expression->args.count; i++)
        findings->has_effects |= glsl_changed_variable(expression, i) != NULL;
}

static Findings findings_in(Writer *writer, const GlslExpression *expression) {
    Findings findings = {writer};
    glsl_visit_expression(expression, note, &findings);
    return findings;
}

bool has_effects(Writer *writer, const GlslExpression *expression) {
    return findings_in(writer, expression).has_effects;
}

static bool is_many_lanes(const GlslExpression *target) {
    return target->kind == GLSL_SWIZZLE && target->type->length;
}

// The text of something that is assigned to, which can be used again. WGSL cannot assign to several
// lanes at once, so for those it is the whole vector, and `lanes` says which.
static Phrase write_place(Writer *writer, const GlslExpression *target, uint8_t lanes[4]) {
    if (target->kind == GLSL_NAME) return write_expression(writer, target);
    const GlslExpression *whole = target->args.items[0];
    uint8_t outer[4] = {0, 1, 2, 3};
    Phrase place = write_place(writer, whole, outer);
    if (target->kind == GLSL_MEMBER) return write_part(writer, place, whole->type, target->field);
    if (target->kind == GLSL_SWIZZLE) {
        for (int i = 0; i < glsl_width(target->type); i++) lanes[i] = outer[target->lanes[i]];
        return is_many_lanes(target) ? place : write_part(writer, place, whole->type, lanes[0]);
    }
    if (is_many_lanes(whole)) glsl_fail(writer->unit, target->span, "this indexes a swizzle");
    const GlslExpression *index = target->args.items[1];
    Phrase number = write_expression(writer, index);
    if (has_effects(writer, index) && index->kind != GLSL_ASSIGN)
        number = write_temporary(writer, index->type, number.text, false);
    return (Phrase){FORMAT("%s[%s]", write_bracketed(writer, place, LEVEL_ATOM), number.text),
                    LEVEL_ATOM};
}

typedef struct {
    const GlslExpression *target;
    Phrase whole, text;
    uint8_t lanes[4];
} Place;

static Place place_of(Writer *writer, const GlslExpression *target) {
    Place place = {target};
    place.text = place.whole = write_place(writer, target, place.lanes);
    if (!is_many_lanes(target)) return place;
    char letters[5] = {0};
    for (int i = 0; i < target->type->length; i++) letters[i] = "xyzw"[place.lanes[i]];
    place.whole.text = write_bracketed(writer, place.whole, LEVEL_ATOM);
    place.text = (Phrase){FORMAT("%s.%s", place.whole.text, letters), LEVEL_ATOM};
    return place;
}

static void store(Writer *writer, const Place *place, Phrase value) {
    const GlslType *type = place->target->type;
    if (!writer->is_wgsl || !is_many_lanes(place->target)) {
        text_line(writer->text, "%s = %s;", place->text.text, value.text);
        return;
    }
    if (strpbrk(value.text, " (.[*") || !strcmp(value.text, place->whole.text))
        value = write_temporary(writer, type, value.text, false);
    for (int i = 0; i < type->length; i++)
        text_line(writer->text, "%s.%c = %s;", place->whole.text, "xyzw"[place->lanes[i]],
                  write_part(writer, value, type, i).text);
}

static void update(Writer *writer, const GlslExpression *assignment, const Place *place,
                   Phrase value) {
    GlslOperator op = assignment->op;
    const GlslType *type = assignment->type,
                   *types[] = {type, assignment->args.items[1]->type, type};
    const char *sign = glsl_operator_spellings[op], *target = place->text.text;
    bool needs_spelling_out = glsl_is_matrix(type) || glsl_is_matrix(types[1]) ||
                              (writer->is_wgsl && is_many_lanes(place->target));
    if (writer->is_wgsl && op >= GLSL_SHIFT_LEFT && !needs_spelling_out)
        value =
            write_conversion(writer, value, types[1],
                             glsl_vector(writer->unit, glsl_is_shift(op) ? GLSL_UINT : type->base,
                                         glsl_width(type)));
    if (needs_spelling_out)
        store(writer, place, write_arithmetic(writer, op, types, place->text, value));
    else if (assignment->is_implicit &&
             (!writer->is_wgsl || (glsl_is_integer(type) && !type->length)))
        text_line(writer->text, "%s%s%s;", target, sign, sign);
    else
        text_line(writer->text, "%s %s= %s;", target, sign, value.text);
}

Phrase write_assignment(Writer *writer, const GlslExpression *assignment, bool is_read) {
    const GlslExpression *source = assignment->args.items[1];
    Place place = place_of(writer, assignment->args.items[0]);
    Phrase value = write_expression(writer, source), result = place.text;
    if (assignment->op != GLSL_PLAIN && source->kind != GLSL_ASSIGN && has_effects(writer, source))
        value = write_temporary(writer, source->type, value.text, false);
    if (is_read && assignment->gives_old_value)
        result = write_temporary(writer, assignment->type, result.text, false);
    if (assignment->op == GLSL_PLAIN)
        store(writer, &place, value);
    else
        update(writer, assignment, &place, value);
    return result;
}

// WGSL passes a pointer, which can only be to a local that no other argument points to, and never
// to a lane.
static bool needs_copy(const Writer *writer, const GlslExpression *call, int index) {
    const GlslExpression *arg = call->args.items[index];
    if (!writer->is_wgsl) return arg->kind == GLSL_SWIZZLE;
    for (int i = 0; i < index; i++)
        if (glsl_changed_variable(call, i) == glsl_root_variable(arg)) return true;
    return arg->kind != GLSL_NAME || arg->variable->is_global;
}

static void write_helper(Writer *writer, GlslFunction *function) {
    if (map_get(&writer->names, (uintptr_t)function)) return;
    Writer outer = *writer;
    Text text = {writer->arena};
    writer->text = &text;
    writer->locals = (__typeof__(writer->locals)){0};
    writer->in_scope = (Map){0};
    write_function(writer, function, (Span){0});
    text_paragraph(&writer->helpers, text_string(&text));
    writer->text = outer.text;
    writer->locals = outer.locals;
    writer->in_scope = outer.in_scope;
    writer->function = outer.function;
    writer->tail = outer.tail;
}

Phrase write_call(Writer *writer, const GlslExpression *call, GlslFunction *function) {
    if (function->is_builtin) write_helper(writer, function);
    int count = call->args.count, last_effect = 0;
    Phrase *args = ARENA_ARRAY(writer->arena, Phrase, count),
           *copies = ARENA_ARRAY(writer->arena, Phrase, count);
    Place *places = ARENA_ARRAY(writer->arena, Place, count);
    bool has_copies = false;
    for (int i = 1; i < count; i++)
        if (has_effects(writer, call->args.items[i])) last_effect = i;
    for (int i = 0; i < count; i++) {
        const GlslExpression *arg = call->args.items[i];
        if (!glsl_changed_variable(call, i)) {
            args[i] = write_expression(writer, arg);
            if (i < last_effect && arg->type->leaf_count)
                args[i] = write_temporary(writer, arg->type, args[i].text, false);
            continue;
        }
        places[i] = place_of(writer, arg);
        args[i] = places[i].text;
        if (needs_copy(writer, call, i))
            args[i] = copies[i] = write_temporary(writer, arg->type, args[i].text, true);
        has_copies |= copies[i].text != NULL;
        const char *text = args[i].text;
        if (writer->is_wgsl) args[i].text = *text == '*' ? text + 1 : FORMAT("&%s", text);
    }
    Phrase result = write_list(writer, words_function(writer, function), args, count);
    if (!has_copies) return result;
    if (call->type->base == GLSL_VOID) text_line(writer->text, "%s;", result.text);
    result = call->type->base == GLSL_VOID
                 ? (Phrase){0}
                 : write_temporary(writer, call->type, result.text, false);
    for (int i = 0; i < count; i++)
        if (copies[i].text) store(writer, &places[i], copies[i]);
    return result;
}

void write_effects(Writer *writer, const GlslExpression *expression) {
    if (expression->kind == GLSL_ASSIGN) {
        write_assignment(writer, expression, false);
    } else if (expression->kind == GLSL_SEQUENCE) {
        LIST_EACH (arg, &expression->args) write_effects(writer, *arg);
    } else if (has_effects(writer, expression)) {
        const char *text = write_expression(writer, expression).text;
        if (!text || !strchr(text, '(')) return;
        bool is_statement = expression->kind == GLSL_CALL || expression->type->base == GLSL_VOID;
        text_line(writer->text, "%s%s;", writer->is_wgsl && !is_statement ? "_ = " : "", text);
    }
}

// The lines that set `result` to one side of a choice, where that is not NULL.
static const char *side_lines(Writer *writer, const GlslExpression *side, const char *result) {
    Text *outer = capture_begin(writer);
    int local_count = writer->locals.count;
    if (result)
        text_line(writer->text, "%s = %s;", result, write_expression(writer, side).text);
    else
        write_effects(writer, side);
    writer->locals.count = local_count;
    return capture_end(writer, outer);
}

// Writes a side with no statements before it, or gives no text if it cannot. A call is never made
// in vain, since it may be a whole distance.
static Phrase in_place(Writer *writer, const GlslExpression *side, bool is_skipped) {
    Findings findings = findings_in(writer, side);
    if (!is_skipped && (findings.has_effects || findings.has_calls)) return (Phrase){0};
    Text *outer = capture_begin(writer);
    int local_count = writer->locals.count;
    Phrase phrase = write_expression(writer, side);
    writer->locals.count = local_count;
    return *capture_end(writer, outer) ? (Phrase){0} : phrase;
}

static Phrase write_logic(Writer *writer, const GlslExpression *logic, Phrase left) {
    Phrase right = in_place(writer, logic->args.items[1], writer->is_wgsl);
    if (right.text) return write_operator(writer, logic->op, left, right);
    Phrase result = write_temporary(writer, logic->type, left.text, true);
    write_braced(writer, FORMAT("if (%s%s)", logic->op == GLSL_OR ? "!" : "", result.text),
                 side_lines(writer, logic->args.items[1], result.text), logic->span);
    return result;
}

Phrase write_choice(Writer *writer, const GlslExpression *choice) {
    GlslExpression *const *args = choice->args.items;
    Phrase parts[3] = {write_expression(writer, args[0])};
    if (choice->kind == GLSL_BINARY) return write_logic(writer, choice, parts[0]);
    bool is_plain = glsl_is_scalar(choice->type) || glsl_is_vector(choice->type);
    for (int i = 1; i < 3 && is_plain; i++)
        is_plain = (parts[i] = in_place(writer, args[i], false)).text;
    if (is_plain && writer->dialect->choice)
        return (Phrase){words_fill(writer, writer->dialect->choice, choice->type, parts),
                        LEVEL_ATOM};
    if (is_plain)
        return (Phrase){FORMAT("%s ? %s : %s", write_bracketed(writer, parts[0], LEVEL_OR),
                               write_bracketed(writer, parts[1], LEVEL_OR), parts[2].text),
                        LEVEL_CHOICE};
    Phrase result =
        choice->type->leaf_count ? write_temporary(writer, choice->type, NULL, true) : (Phrase){0};
    text_line(writer->text, "if (%s) {", parts[0].text);
    write_lines(writer, side_lines(writer, args[1], result.text));
    text_line(writer->text, "} else {");
    write_lines(writer, side_lines(writer, args[2], result.text));
    text_line(writer->text, "}");
    return result;
}
