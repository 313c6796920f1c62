// The code for the long folds of fold.h: one function that gives any member from its row of the
// table, and one that folds the members that its grid lists. From then on, formulas call the second
// in place of the whole fold. Rerolled loops get the functions that read their rows here too.
#include "shader/emitter.h"

typedef struct {
    Emitter *emitter;
    const Fold *fold;
} MemberWriter;

static const char *write_member(void *context, const Prototype *prototype, Block *block) {
    const MemberWriter *writer = context;
    const Node *point = block_input(block, 3, "p");
    const Node **distance = instancing_operands(&writer->fold->shapes, prototype,
                                                writer->emitter->specializer, block, "row", &point);
    return block_write(block, distance, 1)[0];
}

static void write_members(Emitter *emitter, const Fold *fold) {
    const char *name = printer_global(emitter->printer, "member");
    Block *body = printer_begin(emitter->printer);
    names_reserve(&body->names, "id row");
    data_read_row(emitter, body, "members",
                  (Slice){fold->first_row, fold->stride, fold->members.count});
    PrototypeChoice choice = {&fold->shapes, "float", write_member, &(MemberWriter){emitter, fold}};
    instancing_choose_by_index(
        &choice, body, instancing_integer(&fold->heads, 0, emitter->specializer, body, "row"));
    printer_end(body, EMITTER_FORMAT(emitter, "float %s(int id, vec3 p)", name));
    template_set(emitter->template, "member", name);
}

static const char *grid_lines(Emitter *emitter, const Fold *fold) {
    Text lines = {.arena = emitter->arena};
    for (const FoldGrid *grid = fold->grids; grid < fold->grids + FOLD_GRIDS; grid++) {
        double low[3], high[3], cells[3];
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = grid->box.low[axis];
            high[axis] = grid->box.high[axis];
            cells[axis] = grid->cells[axis];
        }
        text_line(&lines, "find_cell(p, %s, %s, %s, %d, cell);",
                  text_vector(emitter->arena, low, 3), text_vector(emitter->arena, high, 3),
                  text_vector(emitter->arena, cells, 3), grid->first_cell);
    }
    return text_string(&lines);
}

// One step of the fold, from `d` and `next`.
static const char *link_text(Emitter *emitter, const Node *top) {
    Block *body = printer_begin(emitter->printer);
    const Node *width =
        top->op == OP_BLEND ? ir_number(emitter->graph, top->args[2]->values[0]) : NULL;
    const Node *link = ir_op(emitter->graph, top->op, block_input(body, 1, "d"),
                             block_input(body, 1, "next"), width);
    const char *text = block_write(body, &link, 1)[0];
    printer_drop(body);
    return text;
}

static void write_fold(Emitter *emitter, const Fold *fold) {
    Template *template = emitter->template;
    write_members(emitter, fold);
    const char *name = printer_global(emitter->printer, "fold");
    template_set(template, "name", name);
    template_set(template, "grids", grid_lines(emitter, fold));
    template_set(template, "link", link_text(emitter, fold->top));
    template_set(template, "start", fold->top->op == OP_MAX ? "-1e30" : "1e30");
    template_number(template, "count", fold->members.count);
    template_set(template, "lists",
                 data_slice(emitter, "lists", (Slice){fold->first_cell, 1, fold->length}));
    template_set(template, "word", printer_global(emitter->printer, "list_word"));
    template_number(template, "count_bits", FOLD_COUNT_BITS);
    template_number(template, "id_bits", fold->id_bits);
    template_number(template, "in_a_word", 32 / fold->id_bits);
    template_set(template, "id_mask", EMITTER_FORMAT(emitter, "0x%xu", (1U << fold->id_bits) - 1));
    printer_section(emitter->printer, "fold");
    specialize_replace(emitter->specializer, fold->top, printer_written(emitter->printer, name));
}

static void write_row_readers(Emitter *emitter, const LoopRows *loop, int first) {
    for (int i = 0; i < loop->stride; i++) {
        Slice column = {first + i, loop->stride, loop->numbers.count / (4 * loop->stride)};
        const char *name = printer_global(emitter->printer, "row_numbers");
        template_set(emitter->template, "name", name);
        template_set(emitter->template, "rows", data_slice(emitter, "rows", column));
        printer_section(emitter->printer, "row_numbers");
        printer_provide_texture(emitter->printer, &loop->textures[i], name);
    }
}

void folds_write(Emitter *emitter) {
    const Layout *layout = emitter->layout;
    for (int i = 0, first = layout->first_loop_row; i < layout->loop_count; i++) {
        write_row_readers(emitter, &layout->loops[i], first);
        first += layout->loops[i].numbers.count / 4;
    }
    if (emitter->layout->folds.count > 0) printer_section(emitter->printer, "find_cell");
    LIST_EACH (fold, &emitter->layout->folds) write_fold(emitter, fold);
}
