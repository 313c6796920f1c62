// Collects declarations along the path from the root of the tree to the cursor. The parser drops
// statements with mistakes, so a broken script is read twice: whole, for the functions declared
// further down, and cut off at the cursor, for the scopes that are still open there. A name's rank
// is the offset from which it can be seen, which puts the results of both passes in one order.
#include "lsp/features/symbols.h"

#include <stdlib.h>

#include "script/files.h"
#include "script/glsl/import.h"
#include "syntax/parse.h"

enum { RANK_LIBRARY = -2, RANK_IMPORTED = -1, MAX_FILES_INCLUDED = 1000 };

typedef struct {
    Names *names;
    uint32_t offset;
    Symbols symbols;
} Collector;

static void add(Collector *collector, Symbol symbol, int64_t rank) {
    symbol.rank = rank;
    LIST_PUSH(collector->names->arena, &collector->symbols, symbol);
}

static bool holds_cursor(const Collector *collector, Span span) {
    return span.start <= collector->offset && collector->offset < span.end;
}

// A name can be seen at its own declaration too, so that hovering there works.
static void add_if_seen(Collector *collector, Symbol symbol, uint32_t seen_from) {
    if (holds_cursor(collector, symbol.name.span))
        add(collector, symbol, (int64_t)collector->offset + 1);
    else if (seen_from <= collector->offset)
        add(collector, symbol, seen_from);
}

Symbol symbol_of_parameter(const AstParameter *parameter) {
    Span text = parameter->name.span;
    if (parameter->type.name) text.end = parameter->type.span.end;
    if (parameter->fallback) text.end = parameter->fallback->span.end;
    return (Symbol){parameter->name, .declaration = text};
}

// The symbol has no name if the statement declares nothing.
static Symbol symbol_of_statement(const Ast *node) {
    if (node->kind == AST_FN) {
        const AstFunction *function = node->function;
        return (Symbol){function->name, function, .doc = function->doc};
    }
    if (node->kind != AST_LET && node->kind != AST_VAR && node->kind != AST_PARAM)
        return (Symbol){0};
    return (Symbol){node->declaration->name, .declaration = node->span,
                    .doc = node->declaration->doc};
}

static void add_statements(Collector *collector, const Ast *block) {
    LIST_EACH (statement, &block->block.statements) {
        Symbol symbol = symbol_of_statement(*statement);
        if (symbol.name.name)
            add_if_seen(collector, symbol,
                        symbol.function ? block->span.start : (*statement)->span.end);
    }
}

static void add_clauses(Collector *collector, const ClauseList *clauses) {
    LIST_EACH (clause, clauses) {
        Span text = {clause->name.span.source, clause->name.span.start, clause->list->span.end};
        add_if_seen(collector, (Symbol){clause->name, .declaration = text}, text.end);
    }
}

static void add_parameters(Collector *collector, const AstFunction *function) {
    LIST_EACH (parameter, &function->parameters) {
        Symbol symbol = symbol_of_parameter(parameter);
        add_if_seen(collector, symbol, symbol.declaration.end);
    }
}

static void collect(void *context, Ast *node) {
    Collector *collector = context;
    if (!holds_cursor(collector, node->span)) return;
    if (node->kind == AST_BLOCK) add_statements(collector, node);
    if (node->kind == AST_FOR) add_clauses(collector, &node->for_loop.clauses);
    if (node->kind == AST_FN || node->kind == AST_LAMBDA) add_parameters(collector, node->function);
    ast_each_child(node, collect, collector);
}

typedef struct {
    Arena *arena;
    const Workspace *workspace;
    int count;
} Includer;

static const Source *read_included(void *context, Span site, const char *name) {
    Includer *includer = context;
    const Workspace *workspace = includer->workspace;
    if (++includer->count > MAX_FILES_INCLUDED) return NULL;
    return files_read_import(includer->arena, site.source->path, name, workspace->import_folders,
                             workspace->import_folder_count);
}

static void add_glsl_constants(Collector *collector, GlslVariables variables) {
    LIST_EACH (item, &variables) {
        const GlslVariable *constant = *item;
        if (!(constant->qualifiers & GLSL_CONST)) continue;
        const Name *name =
            names_intern(collector->names, constant->name->text, (size_t)constant->name->length);
        Span line = source_line(constant->span.source, constant->span.start);
        add(collector, (Symbol){{name, constant->span}, .declaration = line}, RANK_IMPORTED);
    }
}

static void add_glsl(Collector *collector, const Workspace *workspace, const Source *source) {
    Includer includer = {collector->names->arena, workspace};
    GlslUnit *unit = glsl_unit_new(includer.arena, (GlslHost){&includer, read_included});
    if (!glsl_read(unit, source)) return;
    add_glsl_constants(collector, unit->globals);
    add_glsl_constants(collector, glsl_macro_constants(unit));
    LIST_EACH (function, &unit->functions) {
        const AstFunction *signature = glsl_import_signature(collector->names, *function);
        add(collector, (Symbol){signature->name, signature}, RANK_IMPORTED);
    }
}

static void add_script(Collector *collector, const Source *source) {
    const Ast *file =
        parse_source(source, collector->names, &(Diagnostics){collector->names->arena});
    LIST_EACH (statement, &file->block.statements) {
        Symbol symbol = symbol_of_statement(*statement);
        if (symbol.name.name) add(collector, symbol, RANK_IMPORTED);
    }
}

static void add_import(Collector *collector, const Workspace *workspace, const Ast *import) {
    const Ast *path = import->import.path;
    const Identifier *alias = import->import.alias;
    if (alias)
        add(collector, (Symbol){*alias, .declaration = import->span, .is_module = true},
            RANK_IMPORTED);
    Arena *arena = collector->names->arena;
    const Source *source =
        files_read_import(arena, path->span.source->path, path->string, workspace->import_folders,
                          workspace->import_folder_count);
    if (!source) return;
    int first = collector->symbols.count;
    if (glsl_is_path(source->path))
        add_glsl(collector, workspace, source);
    else
        add_script(collector, source);
    for (int i = first; alias && i < collector->symbols.count; i++)
        collector->symbols.items[i].module = alias->name;
}

static void add_library(Collector *collector, const Reference *library) {
    LIST_EACH (entry, library) {
        Identifier name = {names_intern(collector->names, entry->name, strlen(entry->name)),
                           entry->span};
        add(collector, (Symbol){name, entry->function, entry, entry->span}, RANK_LIBRARY);
    }
}

static int by_falling_rank(const void *first, const void *second) {
    const Symbol *a = first, *b = second;
    return (a->rank < b->rank) - (a->rank > b->rank);
}

Symbols symbols_at(Names *names, const Workspace *workspace, const Cursor *cursor) {
    Collector collector = {names, cursor->word.start};
    Diagnostics errors = {names->arena};
    Ast *file = parse_source(cursor->word.source, names, &errors);
    file->span.end++; // The cursor may stand after the last character.
    collect(&collector, file);
    if (errors.error_count) collect(&collector, parse_source(cursor->head, names, &errors));
    LIST_EACH (statement, &file->block.statements)
        if ((*statement)->kind == AST_IMPORT) add_import(&collector, workspace, *statement);
    add_library(&collector, &workspace->library);

    Symbols symbols = collector.symbols;
    if (symbols.count) qsort(symbols.items, (size_t)symbols.count, sizeof(Symbol), by_falling_rank);
    return symbols;
}

const Symbol *symbols_find(const Symbols *symbols, const Name *module, const Name *name,
                           bool is_called) {
    const Symbol *value = NULL;
    LIST_EACH (symbol, symbols) {
        if (symbol->name.name != name || symbol->module != module) continue;
        if (symbol->function || !is_called) return symbol;
        if (!value) value = symbol;
    }
    return value;
}

const Name *symbols_module(const Symbols *symbols, const Name *name) {
    const Symbol *symbol = symbols_find(symbols, NULL, name, false);
    return symbol && symbol->is_module ? name : NULL;
}
