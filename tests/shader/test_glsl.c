// Formulas are printed as GLSL and run by OpenGL, and must give what the table of operations and
// the plain evaluator give.
#include <epoxy/gl.h>
#include <math.h>
#include <stdlib.h>

#include "gl/context.h"
#include "harness/unit.h"
#include "ir/program/program.h"
#include "shader/print/printer.h"
#include "shader/print/specialize.h"

// Each case is three vec3 arguments, as one column of a texture.
enum { CASES = 1024, ARGS = 3, RANDOM_FORMULAS = 100 };

typedef struct {
    Arena *arena;
    Graph *graph;
    GlContext *context;
    float cases[ARGS][CASES][3];
    unsigned short seed[3];
} Bench;

static int below(Bench *bench, int limit) {
    return (int)(erand48(bench->seed) * limit);
}

// Half of the numbers are the edge cases that GLSL leaves undefined, or that drivers get wrong.
static float draw_number(Bench *bench) {
    static const float edges[] = {0, 1, -1, 2, -2, 3, -3, 0.5F, -0.5F, 1.5F, 2.5F, 64};
    if (below(bench, 2)) return edges[below(bench, COUNT_OF(edges))];
    return (float)(8 * erand48(bench->seed) - 4);
}

static GLuint new_texture(GLenum unit, GLint inner, int height, const float *texels) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glActiveTexture(unit);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, inner, CASES, height, 0, GL_RGB, GL_FLOAT, texels);
    return texture;
}

static int set_up(void **state) {
    Arena *arena = arena_new();
    Bench *bench = *state = ARENA_NEW(arena, Bench);
    const char *problem = NULL;
    *bench = (Bench){arena, graph_new(arena), gl_context_new(&problem), .seed = {1, 2, 3}};
    if (!bench->context) fail_msg("%s", problem);
    for (int i = 0; i < ARGS * CASES * 3; i++)
        bench->cases[i % ARGS][i / ARGS / 3][i / ARGS % 3] = draw_number(bench);
    GLuint target = 0, vertices = 0;
    new_texture(GL_TEXTURE0, GL_RGB32F, ARGS, &bench->cases[0][0][0]);
    glGenFramebuffers(1, &target);
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                         new_texture(GL_TEXTURE1, GL_RGBA32F, 1, NULL), 0);
    glGenVertexArrays(1, &vertices);
    glBindVertexArray(vertices);
    glViewport(0, 0, CASES, 1);
    return 0;
}

static int tear_down(void **state) {
    Bench *bench = *state;
    gl_context_free(bench->context);
    arena_free(bench->arena);
    return 0;
}

// The function takes the three arguments, and gives one vec3.
static const char *print_shader(Bench *bench, const Function *function) {
    Graph *graph = graph_new(bench->arena);
    Scene scene = {0};
    Specializer *specializer = specializer_new(graph, &scene);
    Printer *printer = NULL;
    for (int traversal = 0; traversal < 2; traversal++) {
        if (traversal == 1) specializer_end_first_pass(specializer);
        printer = printer_new(graph, "");
        Block *body = printer_begin(printer);
        const Node *args[] = {block_input(body, 3, "x"), block_input(body, 3, "y"),
                              block_input(body, 3, "z")};
        block_return(body, specialize_inline(specializer, function, args)[0]);
        printer_end(body, "vec3 tested(vec3 x, vec3 y, vec3 z)");
    }
    return text_wrap(
        bench->arena,
        arena_format(
            bench->arena,
            "#version 300 es\nprecision highp float;\nprecision highp int;\n%s%s"
            "uniform highp sampler2D cases;\nout vec4 value;\n"
            "vec3 arg(int i) { return texelFetch(cases, ivec2(gl_FragCoord.x, i), 0).xyz; }\n"
            "void main() { value = tested(arg(0), arg(1), arg(2)).xyzz; }\n",
            text_string(&printer->helpers), text_string(&printer->code)));
}

static void attach(GLuint program, GLenum stage, const char *source) {
    GLuint shader = glCreateShader(stage);
    GLint is_compiled = 0;
    char log[1000] = "";
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    glGetShaderInfoLog(shader, sizeof log, NULL, log);
    if (!is_compiled) printf("%s\n%s\n", source, log);
    assert_true(is_compiled);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static void run_shader(const char *source, float values[CASES][3]) {
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER,
           "#version 300 es\nvoid main() {\n"
           "gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }");
    attach(program, GL_FRAGMENT_SHADER, source);
    glLinkProgram(program);
    glUseProgram(program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glReadPixels(0, 0, CASES, 1, GL_RGB, GL_FLOAT, values);
    glDeleteProgram(program);
    assert_int_equal(glGetError(), GL_NO_ERROR);
}

// Gives the right answer for one case.
typedef void Oracle(const void *context, const double args[ARGS * 3], double answer[3]);

// Answers that are too large for a float, or that divide by zero, are not defined.
static void expect_answers(Bench *bench, const Function *function, double tolerance, Oracle *oracle,
                           const void *context) {
    static float values[CASES][3];
    const char *source = print_shader(bench, function);
    run_shader(source, values);
    int checked = 0;
    for (int i = 0; i < CASES; i++) {
        double args[ARGS * 3], answer[3];
        for (int k = 0; k < ARGS * 3; k++) args[k] = bench->cases[k / 3][i][k % 3];
        oracle(context, args, answer);
        for (int k = 0; k < 3; k++) {
            if (!(fabs(answer[k]) < 1e30)) continue;
            checked++;
            if (fabs(values[i][k] - answer[k]) <= tolerance * fmax(fabs(answer[k]), 1)) continue;
            printf("%s", source);
            fail_msg("(%g, %g, %g) gave %.9g, not %.9g", args[k], args[3 + k], args[6 + k],
                     values[i][k], answer[k]);
        }
    }
    assert_true(checked > 2 * CASES);
}

static void new_arguments(Bench *bench, const Node *args[ARGS]) {
    for (int i = 0; i < ARGS; i++) args[i] = ir_variable(bench->graph, 3, false, NULL);
}

static const Function *close_result(Bench *bench, const Node *const *args, const Node *result) {
    result = ir_op(bench->graph, OP_MUL, result,
                   ir_constant(bench->graph, (double[]){1, 1, 1}, 3, true, NULL), NULL);
    return ir_close(bench->graph, "f", CAPTURE_NOTHING, args, ARGS, &result, 1).function;
}

// One operation, whose arguments are each a vector, its first element, or a constant.
typedef enum { AS_VECTOR, AS_NUMBER, AS_CONSTANT } Form;

typedef struct {
    Op op;
    Form forms[ARGS];
} Use;

static const double constants[ARGS] = {-1.5, 2, 3};

static bool takes_boolean(Op op, int index) {
    return (op >= OP_NOT && op <= OP_OR) || (op == OP_SELECT && index == 0);
}

static void table_oracle(const void *context, const double args[ARGS * 3], double answer[3]) {
    const Use *use = context;
    for (int k = 0; k < 3; k++) {
        double x[ARGS];
        for (int i = 0; i < ARGS; i++) {
            x[i] = use->forms[i] == AS_CONSTANT
                       ? constants[i]
                       : args[3 * i + (use->forms[i] == AS_VECTOR ? k : 0)];
            if (takes_boolean(use->op, i)) x[i] = x[i] > 0;
        }
        answer[k] = op_table[use->op].value(x[0], x[1], x[2]);
    }
}

static void check_use(Bench *bench, Use use) {
    Graph *graph = bench->graph;
    const Node *args[ARGS], *x[ARGS] = {0};
    const Node *zero = ir_number(graph, 0), *one = ir_number(graph, 1);
    new_arguments(bench, args);
    for (int i = 0; i < ARGS && i < op_table[use.op].arity; i++) {
        bool is_single = op_gives_boolean(use.op) || takes_boolean(use.op, i);
        if (is_single && use.forms[i] == AS_VECTOR) use.forms[i] = AS_NUMBER;
        x[i] = use.forms[i] == AS_VECTOR   ? args[i]
               : use.forms[i] == AS_NUMBER ? ir_lane(graph, args[i], 0)
                                           : ir_number(graph, constants[i]);
        if (takes_boolean(use.op, i)) x[i] = ir_op(graph, OP_LESS, zero, x[i], NULL);
    }
    const Node *result = ir_op(graph, use.op, x[0], x[1], x[2]);
    if (result->is_boolean) result = ir_op(graph, OP_SELECT, result, one, zero);
    // Drivers work out the inverse of a sine from a short polynomial.
    double tolerance = use.op == OP_HASH ? 0 : use.op == OP_ASIN || use.op == OP_ACOS ? 5e-4 : 5e-5;
    expect_answers(bench, close_result(bench, args, result), tolerance, table_oracle, &use);
}

static void test_each_operation_has_its_value(void **state) {
    static const Form forms[][ARGS] = {
        {AS_VECTOR, AS_VECTOR, AS_VECTOR},     {AS_NUMBER, AS_NUMBER, AS_NUMBER},
        {AS_VECTOR, AS_CONSTANT, AS_CONSTANT}, {AS_NUMBER, AS_VECTOR, AS_NUMBER},
        {AS_CONSTANT, AS_CONSTANT, AS_VECTOR}, {AS_CONSTANT, AS_VECTOR, AS_CONSTANT}};
    for (Op op = 0; op_is_elementwise(op); op++)
        for (int i = 0; i < (op_table[op].arity > 1 ? COUNT_OF(forms) : 2); i++)
            check_use(*state, (Use){op, {forms[i][0], forms[i][1], forms[i][2]}});
}

static void program_oracle(const void *context, const double args[ARGS * 3], double answer[3]) {
    const Program *program = context;
    double *values = memory_resize(NULL, (size_t)program->length * sizeof(double));
    program_run(program, NULL, args, values, answer);
    free(values);
}

static void expect_as_program(Bench *bench, const Node *const *args, const Node *result) {
    const Function *function = close_result(bench, args, result);
    expect_answers(bench, function, 1e-4, program_oracle,
                   program_new(bench->arena, function, PROGRAM_ALL_RESULTS));
}

static void test_operations_on_whole_vectors(void **state) {
    Bench *bench = *state;
    const Node *args[ARGS];
    new_arguments(bench, args);
    // This is the zero vector in many cases.
    const Node *x = ir_op(bench->graph, OP_STEP, args[0], args[2], NULL);
    for (Op op = OP_DOT; op <= OP_CROSS; op++) {
        const Node *y = op_table[op].arity > 1 ? args[1] : NULL;
        expect_as_program(bench, args, ir_op(bench->graph, op, x, y, NULL));
    }
}

// Random formulas try the printer's brackets, its variables, and the order of a loop's updates.
// Their arithmetic is on small whole numbers, which a float holds exactly.

static const Node *pick(Bench *bench, const NodeList *pool) {
    int recent = pool->count < 4 || below(bench, 2) ? pool->count : 4;
    return pool->items[pool->count - 1 - below(bench, recent)];
}

static const Node *random_test(Bench *bench, const NodeList *pool) {
    const Node *a = ir_lane(bench->graph, pick(bench, pool), below(bench, 3));
    const Node *b = ir_lane(bench->graph, pick(bench, pool), below(bench, 3));
    const Node *test = ir_op(bench->graph, (Op)(OP_LESS + below(bench, 3)), a, b, NULL);
    if (below(bench, 3) == 0)
        test = ir_op(bench->graph, below(bench, 2) ? OP_AND : OP_OR, test, random_test(bench, pool),
                     NULL);
    return below(bench, 3) ? test : ir_op(bench->graph, OP_NOT, test, NULL, NULL);
}

static const Node *random_operation(Bench *bench, const NodeList *pool) {
    static const Op ops[] = {OP_NEG, OP_ADD, OP_SUB, OP_SUB, OP_MUL, OP_MIN, OP_SELECT, OP_SWIZZLE};
    Graph *graph = bench->graph;
    Op op = ops[below(bench, COUNT_OF(ops))];
    const Node *a = pick(bench, pool), *b = pick(bench, pool);
    if (op == OP_SWIZZLE) return ir_swizzle(graph, a, (uint8_t[]){1, 2, 0}, 3);
    if (op == OP_SELECT) return ir_op(graph, op, random_test(bench, pool), a, b);
    if (op == OP_MUL) b = ir_op(graph, OP_SIGN, b, NULL, NULL);
    if (below(bench, 5) == 0) b = ir_number(graph, below(bench, 5) - 2);
    return ir_op(graph, op, a, op == OP_NEG ? NULL : b, NULL);
}

static void grow_pool(Bench *bench, NodeList *pool, int depth);

// A call or a loop. Its body sees everything in the pool, and its results join the pool.
static void add_structure(Bench *bench, NodeList *pool, int depth, bool is_loop) {
    enum { STATES = 3 };
    Graph *graph = bench->graph;
    const Node *start[1 + STATES] = {random_test(bench, pool)}, *inputs[1 + STATES],
                          *results[1 + STATES];
    NodeList inner = {0};
    LIST_EACH (node, pool) LIST_PUSH(bench->arena, &inner, *node);
    for (int i = 1; i <= STATES; i++) start[i] = pick(bench, pool);
    for (int i = 0; i <= STATES; i++) inputs[i] = ir_variable(graph, i ? 3 : 1, false, "s");
    for (int i = 1; i <= STATES; i++) LIST_PUSH(bench->arena, &inner, inputs[i]);
    if (is_loop) LIST_PUSH(bench->arena, &inner, ir_op(graph, OP_ADD, inputs[1], inputs[0], NULL));
    grow_pool(bench, &inner, depth - 1);
    for (int i = 0; i <= STATES; i++)
        results[i] = i ? pick(bench, &inner) : random_test(bench, &inner);
    int first = !is_loop, count = 1 + STATES - first;
    Closure closure =
        ir_close(graph, "g", CAPTURE_OLDER, inputs + first, count, results + first, count);
    const Node *source = is_loop ? ir_loop(graph, closure, 1 + below(bench, 3), start)
                                 : ir_call(graph, closure, start + 1);
    for (int i = 1; i <= STATES; i++)
        LIST_PUSH(bench->arena, pool, ir_result(graph, source, i - first));
}

static void grow_pool(Bench *bench, NodeList *pool, int depth) {
    static const char *const names[] = {NULL, NULL, NULL, "d", "s", "input", "gl_x", "a__b", "g"};
    for (int i = 0; i < 8; i++) {
        if (depth > 0 && below(bench, 4) == 0) add_structure(bench, pool, depth, below(bench, 3));
        const Node *node = random_operation(bench, pool);
        ir_name(node, names[below(bench, COUNT_OF(names))]);
        LIST_PUSH(bench->arena, pool, node);
    }
}

static void test_random_formulas_with_loops_and_calls(void **state) {
    Bench *bench = *state;
    for (int i = 0; i < RANDOM_FORMULAS; i++) {
        const Node *args[ARGS];
        NodeList pool = {0};
        new_arguments(bench, args);
        for (int k = 0; k < ARGS; k++)
            LIST_PUSH(bench->arena, &pool, ir_op(bench->graph, OP_FLOOR, args[k], NULL, NULL));
        grow_pool(bench, &pool, 2);
        const Node *sum = pool.items[pool.count - 1];
        for (int k = 0; k < 4; k++)
            sum = ir_op(bench->graph, OP_SUB, pick(bench, &pool), sum, NULL);
        expect_as_program(bench, args, sum);
    }
}

static void test_numbers_are_short_and_exact(void **state) {
    Bench *bench = *state;
    assert_string_equal(text_number(bench->arena, 0.1), "0.1");
    assert_string_equal(text_number(bench->arena, -200), "-200.0");
    assert_string_equal(text_number(bench->arena, 1e-50), "0.0");
    assert_string_equal(text_number(bench->arena, INFINITY), "1e+38");
    for (int i = 0; i < 10000; i++) {
        float number = (float)ldexp(erand48(bench->seed) + 1, below(bench, 200) - 100);
        const char *text = text_number(bench->arena, number);
        assert_true(strtof(text, NULL) == number);
        assert_non_null(strpbrk(text, ".e"));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_operation_has_its_value),
        cmocka_unit_test(test_operations_on_whole_vectors),
        cmocka_unit_test(test_random_formulas_with_loops_and_calls),
        cmocka_unit_test(test_numbers_are_short_and_exact),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
