// What hosts such as the preview rely on, and the command line cannot show.
#include <pthread.h>
#include <string.h>

#include "harness/unit.h"
#include "script/script.h"

static Script *compile(const char *text, const atomic_bool *cancel) {
    return script_compile(&(ScriptOptions){
        .path = "folder/scene.sdf", .text = text, .text_size = strlen(text), .cancel = cancel});
}

static void test_a_cancelled_script_stops(void **state) {
    (void)state;
    atomic_bool cancel = true;
    Script *script = compile("while (true) { }\nwhile (true) { }", &cancel);
    assert_null(script->scene);
    assert_int_equal(script->diagnostics.error_count, 1);
    assert_non_null(strstr(script->diagnostics.list.items[0].message, "cancelled"));
    script_free(script);
}

static void test_missing_files_are_listed_to_be_watched(void **state) {
    (void)state;
    Script *script = compile("import \"missing.sdf\"\nimport \"missing.sdf\"", NULL);
    assert_int_equal(script->files.count, 2);
    assert_string_equal(script->files.items[0], "folder/scene.sdf");
    assert_string_equal(script->files.items[1], "folder/missing.sdf");
    script_free(script);
}

static void test_params_are_described(void **state) {
    (void)state;
    Script *script = compile("let red = #f00\nparam tint = red\nparam at = [1, 2]\n"
                             "param count = 2 in [1, 9, 1]\n"
                             "for (i in range(count)) { sphere().translate(at).matte(tint) }",
                             NULL);
    const Param *params = script->scene->params.items;
    assert_true(params[0].kind == PARAM_COLOR && !params[0].is_fixed);
    assert_true(params[1].kind == PARAM_VECTOR && params[1].slot == UNIFORM_PARAMS + 3);
    assert_true(params[2].is_fixed && params[2].high == 9 && params[2].step == 1);
    assert_int_equal(script->scene->uniform_count, UNIFORM_PARAMS + 6);
    script_free(script);
}

static void *compile_deeply(void *unused) {
    (void)unused;
    return compile("fn f(n) = n == 0 ? 1 : f(n - 1)\nsphere(f(9000))", NULL);
}

static void test_threads_with_small_stacks_compile_at_once(void **state) {
    (void)state;
    pthread_attr_t attributes;
    pthread_t threads[4];
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 1 << 20);
    for (int i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], &attributes, compile_deeply, NULL), 0);
    for (int i = 0; i < COUNT_OF(threads); i++) {
        void *script;
        pthread_join(threads[i], &script);
        assert_non_null(((Script *)script)->scene);
        script_free(script);
    }
    pthread_attr_destroy(&attributes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_cancelled_script_stops),
        cmocka_unit_test(test_missing_files_are_listed_to_be_watched),
        cmocka_unit_test(test_params_are_described),
        cmocka_unit_test(test_threads_with_small_stacks_compile_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
