// Runs files. A file's imports are run before its own names are resolved, and each import is run
// once. A statement at the top of a file is abandoned at its first error, and the next one is still
// run, so that one run finds several mistakes.
#include <sys/stat.h>
#include <unistd.h>

#include "io/model/model.h"
#include "script/eval/eval.h"
#include "script/files.h"
#include "script/glsl/import.h"
#include "syntax/parse.h"

enum { MAX_IMPORTS_SHOWN = 8 };

typedef struct Module {
    const Source *source;
    struct Module *importer; // The chain of files that are being loaded.
    int depth;
    bool is_done, has_failed;
    VariableList names;
    ShapeList scene;
} Module;

typedef struct {
    Module *module;
    const Ast *statement;
    Imported *imported;
} TopStatement;

static void record_file(Eval *eval, const char *path) {
    const Name *name = names_intern(&eval->names, path, strlen(path));
    if (map_get(&eval->known_files, (uintptr_t)name)) return;
    map_put(eval->arena, &eval->known_files, (uintptr_t)name, name);
    LIST_PUSH(eval->arena, &eval->script->files, name->text);
}

const char *eval_find_file(Eval *eval, const char *name) {
    const Source *caller = eval_user_span(eval).source;
    const char *path = files_beside(eval->arena, caller ? caller->path : "", name);
    record_file(eval, path);
    const char *fault = files_fault(path);
    if (fault) eval_fail(eval, "cannot read \"%s\": %s", path, fault);
    return path;
}

// Two paths to one file give the same key.
static uint64_t file_key(const char *path) {
    struct stat status = {0};
    stat(path, &status);
    return hash_mix(status.st_dev, 0) ^ status.st_ino;
}

static const char *find_import(Eval *eval, const Source *importer, const char *name) {
    const ScriptOptions *options = eval->options;
    for (int place = 0; place <= options->import_folder_count; place++) {
        const char *path =
            files_import_path(eval->arena, importer->path, name, options->import_folders, place);
        record_file(eval, path);
        if (access(path, F_OK) == 0) return path;
    }
    eval_fail(eval, "cannot find \"%s\"\nit is looked for beside this file, then in each -I folder",
              name);
}

static _Noreturn void refuse_cycle(Eval *eval, const Module *importer, const Module *again) {
    const char *chain = again->source->path;
    for (const Module *link = importer; link != again->importer; link = link->importer)
        chain = arena_format(eval->arena, "%s -> %s", link->source->path, chain);
    eval_fail(eval, "these files import one another: %s", chain);
}

static const Source *read_import(Eval *eval, const char *path) {
    const char *fault = files_fault(path);
    const Source *source = fault ? NULL : files_read(eval->arena, path, &fault);
    if (!source) eval_fail(eval, "cannot read \"%s\": %s", path, fault);
    eval_spend(eval, source->size / 4);
    return source;
}

// GLSL's `#include` looks where `import` does.
static const Source *read_included(void *context, Span site, const char *name) {
    Eval *eval = context;
    eval->now.span = site;
    return read_import(eval, find_import(eval, site.source, name));
}

static bool run_module(Eval *eval, Module *module);

// The library function that makes a shape from such a file, or NULL.
static const char *reader_of(const char *name) {
    const char *dot = strrchr(name, '.');
    return model_has_extension(name) ? "mesh" : dot && strcasecmp(dot, ".svg") == 0 ? "svg" : NULL;
}

static const Module *load_import(Eval *eval, Module *importer, const char *name) {
    const char *reader = reader_of(name);
    if (reader)
        eval_fail(eval,
                  "`import` reads scripts and GLSL\nfor the shape in this file, write `%s(\"%s\")`",
                  reader, name);
    const char *path = find_import(eval, importer->source, name), *fault = files_fault(path);
    Module *module = fault ? NULL : map_get(&eval->modules, file_key(path));
    if (module && !module->is_done) refuse_cycle(eval, importer, module);
    if (module) return module;
    if (importer->depth == MAX_IMPORT_DEPTH)
        eval_fail(eval, "imports are nested more than %d deep", MAX_IMPORT_DEPTH);
    const Source *source = read_import(eval, path);
    module = ARENA_NEW(eval->arena, Module);
    *module = (Module){source, importer, .depth = importer->depth + 1};
    map_put(eval->arena, &eval->modules, file_key(path), module);
    Span site = eval->now.span;
    int error_count = eval_diagnostics(eval)->error_count;
    module->has_failed = glsl_is_path(path)
                             ? !glsl_import(eval, source, read_included, &module->names)
                             : !run_module(eval, module);
    module->is_done = true;
    if (eval_diagnostics(eval)->error_count > error_count && module->depth <= MAX_IMPORTS_SHOWN)
        diagnostics_note(eval_diagnostics(eval), site, "imported here");
    return module;
}

static void run_import(Eval *eval, void *context) {
    const TopStatement *top = context;
    eval->now.span = top->statement->import.path->span;
    const Module *module = load_import(eval, top->module, top->statement->import.path->string);
    eval->now.span = top->statement->import.path->span;
    if (module->has_failed) eval_abandon(eval);
    imports_add(eval, top->imported, module->names, top->statement->import.alias);
}

static const char *advice_on_stray(const Yield *yield) {
    if (yield->value.kind == VALUE_FUNCTION)
        return "\ncall it with `()`; a formula of the point becomes a shape through `field`";
    if (ast_starts_with_minus(yield->statement)) return ADVICE_ON_MINUS;
    return "\nto see a value, use `print`";
}

static void run_top_statement(Eval *eval, void *context) {
    const TopStatement *top = context;
    eval->now.span = top->statement->span;
    eval->now.activation->exits = (Exits){0};
    statement_run(eval, top->statement);
    LIST_EACH (yield, &eval->yields) {
        eval->now.span = yield->statement->span;
        // The message for a list of mixed items names the one that is no shape.
        bool is_mixed = yield->value.kind == VALUE_LIST && !value_is_vector(yield->value);
        if (!is_mixed && !value_holds_shapes(eval, yield->value))
            eval_fail(eval, "a scene holds shapes, lights and settings, and this is %s%s",
                      value_describe(eval, yield->value), advice_on_stray(yield));
        expect_more_shapes(eval, yield->value, "each item of a list in a scene",
                           &top->module->scene);
    }
    eval->yields.count = 0;
}

static void run_statements(Eval *eval, Module *module, const Ast *file, Code *code) {
    Activation activation;
    activation_enter(eval, &activation, code, NULL);
    LIST_EACH (statement, &file->block.statements) {
        if (eval_diagnostics(eval)->error_count >= MAX_ERRORS) eval_abandon(eval);
        int shape_count = module->scene.count;
        if (eval_try(eval, run_top_statement, &(TopStatement){module, *statement})) continue;
        module->scene.count = shape_count;
        if (ast_is_declaration(*statement))
            variable_place(eval, (*statement)->declaration->name.resolved)->kind = VALUE_FAILED;
    }
    activation_leave(eval);
}

// Returns false if the file's names are not known, since it or an import could not be read.
static bool run_module(Eval *eval, Module *module) {
    int error_count = eval_diagnostics(eval)->error_count;
    Ast *file = parse_source(module->source, &eval->names, eval_diagnostics(eval));
    if (eval_diagnostics(eval)->error_count > error_count) return false;
    if (eval->options->ast_to && !module->importer) ast_print(file, eval->options->ast_to);
    if (!module->importer) params_reserve_names(eval, file);
    Imported imported = {0};
    bool has_imports = true;
    LIST_EACH (statement, &file->block.statements)
        if ((*statement)->kind == AST_IMPORT)
            has_imports &=
                eval_try(eval, run_import, &(TopStatement){module, *statement, &imported});
    if (!has_imports) return false;
    eval->now.span = (Span){module->source};
    run_statements(eval, module, file, resolve_file(eval, file, imported.list, &module->names));
    return true;
}

static void refuse_other_kinds(Eval *eval, const char *path) {
    if (reader_of(path))
        eval_fail(eval, "\"%s\" is not a script\nfor its shape, write `%s(\"%s\")` in one", path,
                  reader_of(path), path);
    if (glsl_is_path(path))
        eval_fail(eval,
                  "\"%s\" is GLSL, and not a script\n"
                  "write `import \"%s\"` in one, and give its distance function to `field`",
                  path, path);
}

static const Source *read_main(Eval *eval) {
    const ScriptOptions *options = eval->options;
    if (!options->text) refuse_other_kinds(eval, options->path);
    bool is_file = strcmp(options->path, "-") != 0;
    if (is_file) record_file(eval, options->path);
    const char *fault = "it is too large";
    const Source *source = options->text ? NULL : files_read(eval->arena, options->path, &fault);
    if (options->text && options->text_size <= MAX_SOURCE_BYTES) {
        Source given = {
            arena_format(eval->arena, "%s", is_file ? options->path : STANDARD_INPUT_NAME),
            arena_string(eval->arena, options->text, options->text_size),
            (uint32_t)options->text_size};
        source = arena_copy(eval->arena, &given, sizeof given);
    }
    if (!source) eval_fail(eval, "cannot read \"%s\": %s", options->path, fault);
    return source;
}

ShapeList module_run_main(Eval *eval, Span *whole) {
    Module *module = ARENA_NEW(eval->arena, Module);
    eval->script->source = module->source = read_main(eval);
    *whole = (Span){module->source};
    map_put(eval->arena, &eval->modules, file_key(eval->options->path), module);
    run_module(eval, module);
    return module->scene;
}
