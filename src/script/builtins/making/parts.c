// `part` and `detail` leave marks in the tree of shapes, as props. A part is a group of its mark
// and its shape, so it can be moved, painted and cut like any other. When the script has run, the
// tree is made again without the marks: once whole, and once for each part with the others left
// out.
#include "scene/shapes/tree.h"
#include "script/builtins/making/making.h"
#include "script/builtins/shading/shading.h"
#include "script/eval/eval.h"

typedef struct {
    const char *part; // NULL in the mark of a `detail`.
    Detail detail;
    Span span;
} Mark;

typedef LIST(const Mark *) Marks;

typedef enum { KEEP_ALL, KEEP_PART, KEEP_REST, KEEP_NONE } Keep;

static Map *known_marks(Eval *eval) {
    static const char key;
    void **marks = eval_state(eval, &key);
    if (!*marks) *marks = ARENA_NEW(eval_arena(eval), Map);
    return *marks;
}

static const Shape *new_mark(Eval *eval, Mark mark) {
    mark.span = eval_user_span(eval);
    const Mark *kept = arena_copy(eval_arena(eval), &mark, sizeof mark);
    map_put(eval_arena(eval), known_marks(eval), (uintptr_t)kept, kept);
    return shape_prop(scene_builder_of(eval), kept, mark.span);
}

static const Mark *mark_of(Eval *eval, const Shape *shape) {
    return shape->kind == SHAPE_PROP ? map_get(known_marks(eval), (uintptr_t)shape->payload) : NULL;
}

static const char *part_of(Eval *eval, const Shape *shape) {
    if (shape->kind != SHAPE_COMBINE || shape->member_count != 2) return NULL;
    const Mark *mark = mark_of(eval, shape->members[0]);
    return mark ? mark->part : NULL;
}

// The member of a difference that the others cut.
static int first_solid(const Shape *combination) {
    int first = 0;
    while (first < combination->member_count - 1 &&
           combination->members[first]->extent == EXTENT_NONE &&
           shape_has_props(combination->members[first]))
        first++;
    return first;
}

static bool is_cutter(const Shape *combination, int member) {
    return combination->join->kind == JOIN_DIFFERENCE && member > first_solid(combination);
}

// A part that only serves to cut another is not one of the scene's.
static void find_marks(Eval *eval, const Shape *shape, Marks *marks) {
    if (!shape_has_props(shape)) return;
    eval_check_stack(eval);
    if (mark_of(eval, shape)) LIST_PUSH(eval_arena(eval), marks, mark_of(eval, shape));
    if (shape->child) find_marks(eval, shape->child, marks);
    for (int i = 0; shape->kind == SHAPE_COMBINE && i < shape->member_count; i++)
        if (!is_cutter(shape, i)) find_marks(eval, shape->members[i], marks);
}

static bool has_parts(Eval *eval, const Shape *shape) {
    Marks marks = {0};
    find_marks(eval, shape, &marks);
    LIST_EACH (mark, &marks)
        if ((*mark)->part) return true;
    return false;
}

Value making_part(Eval *eval, const Value *args) {
    const char *name = expect_string(eval, args[1], "`name`");
    bool is_fit = name[0];
    for (const char *at = name; *at; at++) is_fit &= (unsigned char)*at >= ' ';
    if (!is_fit) eval_fail(eval, "a part's name must be one line of text, such as \"lid\"");
    if (has_parts(eval, args[0].shape)) eval_fail(eval, "a part cannot hold another part");
    const Shape *members[] = {new_mark(eval, (Mark){name}), args[0].shape};
    return shape_value(eval,
                       shape_group(scene_builder_of(eval), members, 2, shape_span(args[0].shape)));
}

static double optional_length(Eval *eval, Value value, const char *what) {
    double length = value.kind == VALUE_NONE ? 0 : expect_number(eval, value, what);
    if (value.kind != VALUE_NONE && !(length > 0)) eval_fail(eval, "%s must be above 0", what);
    return length;
}

Value making_detail(Eval *eval, const Value *args) {
    enum { TOLERANCE, TRIANGLES, CELL };
    Detail detail = {optional_length(eval, args[CELL], "`cell`"),
                     optional_length(eval, args[TOLERANCE], "`tolerance`")};
    if (args[TRIANGLES].kind != VALUE_NONE)
        detail.triangles =
            expect_integer(eval, args[TRIANGLES], MIN_TRIANGLES, INT32_MAX, "`triangles`");
    return value_shape(new_mark(eval, (Mark){.detail = detail}));
}

static const Shape *pruned(Eval *eval, const Shape *shape, Keep keep, const char *name);

static bool is_nothing(const Shape *shape) {
    return shape->extent == EXTENT_NONE && !shape_has_props(shape);
}

// In a cut or an intersection, the members that hold parts are picked from and the others stay
// whole.
static const Shape *pruned_combination(Eval *eval, const Shape *shape, Keep keep,
                                       const char *name) {
    bool is_union = shape->join->kind == JOIN_UNION;
    if (!is_union && keep != KEEP_ALL && !has_parts(eval, shape))
        keep = keep == KEEP_REST ? KEEP_ALL : KEEP_NONE;
    ShapeList members = {0};
    for (int i = 0; i < shape->member_count; i++) {
        const Shape *whole = shape->members[i];
        bool stays =
            !is_union && keep != KEEP_NONE && (is_cutter(shape, i) || !has_parts(eval, whole));
        const Shape *member = pruned(eval, whole, stays ? KEEP_ALL : keep, name);
        if (!is_union && keep != KEEP_NONE && member->extent != whole->extent)
            return pruned(eval, shape, KEEP_NONE, name);
        if (!is_nothing(member) || is_nothing(whole)) LIST_PUSH(eval_arena(eval), &members, member);
    }
    SceneBuilder *builder = scene_builder_of(eval);
    if (keep == KEEP_NONE || members.count == 0)
        return shape_group(builder, members.items, members.count, shape->span);
    const Shape *result =
        shape_combine(builder, members.items, members.count, shape->join, shape->span);
    shape_name(result, shape->name);
    return result;
}

// Lights and settings are always kept.
static const Shape *pruned(Eval *eval, const Shape *shape, Keep keep, const char *name) {
    SceneBuilder *builder = scene_builder_of(eval);
    eval_check_stack(eval);
    if (!shape_has_props(shape) && (keep == KEEP_ALL || keep == KEEP_REST)) return shape;
    if (!shape_has_props(shape) || mark_of(eval, shape))
        return shape_group(builder, NULL, 0, shape->span);
    if (shape->kind == SHAPE_PROP) return shape;
    const char *part = part_of(eval, shape);
    if (part) {
        bool is_kept = keep == KEEP_ALL || (keep == KEEP_PART && strcmp(part, name) == 0);
        return pruned(eval, shape->members[1], is_kept ? KEEP_ALL : KEEP_NONE, name);
    }
    if (shape->kind == SHAPE_COMBINE) return pruned_combination(eval, shape, keep, name);
    const Shape *child = pruned(eval, shape->child, keep, name);
    return is_nothing(child) ? child : shape_wrap(builder, shape, child);
}

// The names of the parts, each once. Also takes the `detail`.
static Marks read_marks(Eval *eval, const Shape *top, Script *script) {
    Marks all = {0}, parts = {0};
    const Mark *detail = NULL;
    find_marks(eval, top, &all);
    LIST_EACH (mark, &all) {
        bool is_new = (*mark)->part != NULL;
        LIST_EACH (earlier, &parts) is_new = is_new && strcmp((*earlier)->part, (*mark)->part) != 0;
        if (is_new) LIST_PUSH(eval_arena(eval), &parts, *mark);
        if ((*mark)->part) continue;
        if (detail && detail != *mark) eval_fail_at(eval, (*mark)->span, "`detail` is given twice");
        detail = *mark;
        script->detail = detail->detail;
    }
    return parts;
}

static void expect_part(Eval *eval, Script *script, Marks parts, const char *name) {
    const char *names = NULL;
    LIST_EACH (part, &parts) {
        if (strcmp((*part)->part, name) == 0) return;
        names = arena_format(eval_arena(eval), "%s \"%s\"",
                             names ? arena_format(eval_arena(eval), "%s,", names) : "it has",
                             (*part)->part);
    }
    script->has_bad_define = true;
    eval_fail_at(eval, (Span){0}, "the scene has no part called \"%s\"\n%s", name,
                 names ?: "name one in the script, as in part(\"lid\") { … }");
}

// A part's scene has its own instances, and shares all else with the whole.
static void add_part(Eval *eval, Script *script, const Shape *shape, const char *name) {
    if (!name && shape->extent == EXTENT_NONE) return;
    Scene *scene = arena_copy(eval_arena(eval), eval_scene(eval), sizeof *scene);
    memset(&scene->instances, 0, sizeof scene->instances);
    memset(&scene->kernels, 0, sizeof scene->kernels);
    memset(&scene->operands, 0, sizeof scene->operands);
    Material clay = shading_clay(eval);
    shape_make_instances(scene_builder_new(scene, eval_options(eval)->time), shape, &clay);
    LIST_PUSH(eval_arena(eval), &script->parts, (Part){name, scene});
}

void making_finish(Eval *eval, Script *script, ShapeList yields, Span whole) {
    const ScriptOptions *options = eval_options(eval);
    const Shape *top = NULL, *shown;
    Marks parts = {0};
    if (known_marks(eval)->count > 0 || options->part) {
        top = shape_hook_group(eval, yields.items, yields.count);
        parts = read_marks(eval, top, script);
        if (options->part) expect_part(eval, script, parts, options->part);
        shown = pruned(eval, top, options->part ? KEEP_PART : KEEP_ALL, options->part);
        yields = (ShapeList){&shown, 1};
    }
    shading_hook_finish(eval, eval_scene(eval), yields, whole);
    if (!options->splits_parts) return;
    if (options->part || parts.count == 0) {
        LIST_PUSH(eval_arena(eval), &script->parts, (Part){options->part, eval_scene(eval)});
        return;
    }
    LIST_EACH (part, &parts)
        add_part(eval, script, pruned(eval, top, KEEP_PART, (*part)->part), (*part)->part);
    add_part(eval, script, pruned(eval, top, KEEP_REST, NULL), NULL);
}

const Builtin making_builtins[] = {
    {"part", making_part}, {"detail", making_detail},  {"volume_of", making_volume},
    {"_gap", making_gap},  {"_shadow", making_shadow}, {0},
};
