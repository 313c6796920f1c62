// Chains that have a form of link in common are a *cluster*, and share one function:
//
//   for (each row from `first` on) so_far = the link of that row's form, on that row's numbers
//
// Clusters are rerolled one at a time, the one with the smallest links first, since the links of
// another may hold its chains and only then turn out to be alike.
#include "shader/reroll/reroll.h"

#include <math.h>

#include "shader/reroll/expansion.h"

// In operations. Reading rows is slower than having them in the code, so it must save this much,
// and leave no more than a share. Each form is a branch, and llvmpipe runs them all.
enum { MIN_SAVING = 1500, MIN_SHRINKAGE = 4, MAX_FORMS = 16 };

// llvmpipe ends all loops after 65,535 trips for a pixel, so a long chain takes several rows in
// each.
enum { FEW_TRIPS = 64, MAX_BODY_SIZE = 1000 };

typedef struct Form Form;

typedef struct {
    Expansion *expansion;
    Chain chain;
} Use;

typedef struct {
    LIST(Form *) forms;
    LIST(Use) uses;
    double size_before, size_after, link_count;
    int longest;
} Cluster;

struct Form {
    Form *parent; // Towards the one that stands for its cluster, as in union-find.
    Cluster *cluster;
    const Chain *seen_in;
    bool repeats; // Within some chain.
    int index;    // In its cluster.
    NodeList bodies;
    Generalization general;
};

typedef struct {
    Graph *graph;
    Arena *arena;
    Map forms, sizes;
    Map members; // By a link's form and body: its place in its form's `bodies`, from 1.
    LIST(Use) uses;
    LIST(Cluster *) clusters;
} Search;

// The operations that a driver sees: calls are spelled out, and loops are not.
static int code_size(Search *search, const Node *const *roots, int count) {
    NodeList order = ir_order(search->arena, roots, count);
    int size = 1;
    LIST_EACH (item, &order) {
        const Node *node = *item;
        size += node->count > 0 && node->op != OP_SWIZZLE && node->op != OP_RESULT;
        if (node->op != OP_CALL && node->op != OP_LOOP) continue;
        const Function *function = node->function;
        if (!map_get(&search->sizes, (uintptr_t)function)) {
            int inner = code_size(search, function->results, function->result_count);
            map_put(search->arena, &search->sizes, (uintptr_t)function, map_number(inner));
        }
        size += (int)(intptr_t)map_get(&search->sizes, (uintptr_t)function);
    }
    return size;
}

static Form *form_of_link(Search *search, const Link *link) {
    if (!map_get(&search->forms, link->form))
        map_put(search->arena, &search->forms, link->form, ARENA_NEW(search->arena, Form));
    return map_get(&search->forms, link->form);
}

static Form *root_of(Form *form) {
    while (form->parent) form = form->parent;
    return form;
}

// A link at either end whose form never repeats is only something that was done to the chain.
static void trim_and_join(Search *search, Chain *chain) {
    __typeof__(chain->links) *links = &chain->links;
    while (links->count > 0 && !form_of_link(search, &links->items[links->count - 1])->repeats)
        links->count--;
    for (; links->count > 0 && !form_of_link(search, links->items)->repeats; links->count--)
        links->items++;
    LIST_EACH (link, links) {
        Form *first = root_of(form_of_link(search, links->items));
        Form *root = root_of(form_of_link(search, link));
        if (root != first) root->parent = first;
    }
}

static void add_to_cluster(Search *search, Use use) {
    Form *root = root_of(form_of_link(search, use.chain.links.items));
    if (!root->cluster)
        LIST_PUSH(search->arena, &search->clusters,
                  root->cluster = ARENA_NEW(search->arena, Cluster));
    Cluster *cluster = root->cluster;
    LIST_PUSH(search->arena, &cluster->uses, use);
    if (use.chain.links.count > cluster->longest) cluster->longest = use.chain.links.count;
    LIST_EACH (link, &use.chain.links) {
        Form *form = form_of_link(search, link);
        if (form->bodies.count == 0) {
            form->index = cluster->forms.count;
            LIST_PUSH(search->arena, &cluster->forms, form);
            cluster->size_after += code_size(search, &link->body, 1);
        }
        if (!map_get(&search->members, hash_mix(link->form, link->body->id))) {
            LIST_PUSH(search->arena, &form->bodies, link->body);
            map_put(search->arena, &search->members, hash_mix(link->form, link->body->id),
                    map_number(form->bodies.count));
        }
        if (!use.expansion->is_first) continue;
        cluster->size_before += code_size(search, &link->body, 1);
        cluster->link_count++;
    }
}

static void find_clusters(Search *search, const Expansions *expansions, ChainKind kind) {
    ChainFinder finder = {search->graph};
    LIST_EACH (expansion, &expansions->list) {
        int count = expansion->kernel->function->result_count;
        Chains chains = chains_find(&finder, kind, expansion->roots, count);
        LIST_EACH (chain, &chains) {
            LIST_PUSH(search->arena, &search->uses, (Use){expansion, *chain});
            LIST_EACH (link, &chain->links) {
                Form *form = form_of_link(search, link);
                form->repeats |= form->seen_in == chain;
                form->seen_in = chain;
            }
        }
    }
    LIST_EACH (use, &search->uses) trim_and_join(search, &use->chain);
    LIST_EACH (use, &search->uses)
        if (use->chain.links.count > 0) add_to_cluster(search, *use);
}

static const Cluster *choose_cluster(const Search *search) {
    const Cluster *best = NULL;
    LIST_EACH (item, &search->clusters) {
        const Cluster *cluster = *item;
        double before = cluster->size_before, after = cluster->size_after;
        if (before - after < MIN_SAVING || before < MIN_SHRINKAGE * after ||
            cluster->forms.count > MAX_FORMS)
            continue;
        if (!best || before / cluster->link_count < best->size_before / best->link_count)
            best = cluster;
    }
    return best;
}

// A row is the index of its form, if there are several, and then that form's numbers.
static int first_column(const Cluster *cluster) {
    return cluster->forms.count > 1;
}

static LoopRows rows_new(Search *search, const Cluster *cluster) {
    LoopRows rows = {0};
    LIST_EACH (item, &cluster->forms) {
        Form *form = *item;
        form->general = form_generalize(search->graph, form->bodies.items, 1, form->bodies.count);
        int stride = (first_column(cluster) + form->general.holes.count + 3) / 4;
        if (stride > rows.stride) rows.stride = stride;
    }
    rows.textures = ARENA_ARRAY(search->arena, Texture, rows.stride);
    for (int i = 0; i < rows.stride; i++) rows.textures[i].path = "rows";
    return rows;
}

static void add_row(Search *search, const Cluster *cluster, LoopRows *rows, const Link *link) {
    const Form *form = form_of_link(search, link);
    intptr_t member = (intptr_t)map_get(&search->members, hash_mix(link->form, link->body->id)) - 1;
    int end = rows->numbers.count + 4 * rows->stride;
    if (first_column(cluster)) LIST_PUSH(search->arena, &rows->numbers, (float)form->index);
    LIST_EACH (column, &form->general.columns)
        LIST_PUSH(search->arena, &rows->numbers, (float)(*column)[member]);
    while (rows->numbers.count < end) LIST_PUSH(search->arena, &rows->numbers, 0);
}

// The link of one form, after `state`. `numbers` are those of a row.
static const Node *link_of(Graph *graph, const Cluster *cluster, const Form *form,
                           const Node *state, const Node *const *numbers) {
    const Node *link = form->general.roots[0];
    ir_substitute(graph, cluster->uses.items[0].chain.variables.items, &state, 1, &link, 1);
    ir_substitute(graph, form->general.holes.items, numbers + first_column(cluster),
                  form->general.holes.count, &link, 1);
    return link;
}

static const Node *new_like(Graph *graph, const Node *model) {
    return ir_variable(graph, model->width, model->is_boolean, model->name);
}

static const Node *after_row(Graph *graph, const Cluster *cluster, const LoopRows *rows,
                             const Node *state, const Node *index) {
    const Node **numbers = ARENA_ARRAY(graph_arena(graph), const Node *, 4 * rows->stride + 1);
    const Node *place = ir_vector(graph, (const Node *[]){index, index}, 2);
    for (int i = 0; i < 4 * rows->stride; i++) {
        const Node *four = ir_texture(graph, &rows->textures[i / 4], place);
        ir_name(four, "numbers");
        numbers[i] = ir_lane(graph, four, i % 4);
    }
    if (cluster->forms.count == 1)
        return link_of(graph, cluster, cluster->forms.items[0], state, numbers);
    LIST_EACH (form, &cluster->forms) {
        const Node *is_form =
            ir_op(graph, OP_EQUAL, numbers[0], ir_number(graph, (*form)->index), NULL);
        const Node *inputs[] = {ir_variable(graph, 1, false, NULL), new_like(graph, state)};
        const Node *results[] = {ir_boolean(graph, true),
                                 link_of(graph, cluster, *form, inputs[1], numbers)};
        Closure branch = ir_close(graph, NULL, CAPTURE_OLDER, inputs, 2, results, 2);
        state = ir_result(graph, ir_loop(graph, branch, 1, (const Node *[]){is_form, state}), 1);
    }
    return state;
}

// (start, shared..., first row, last row) -> the top of the chain.
static Closure loop_function(Graph *graph, const Cluster *cluster, const LoopRows *rows) {
    int in_a_trip = (cluster->longest + FEW_TRIPS - 1) / FEW_TRIPS;
    in_a_trip = (int)fmax(fmin(in_a_trip, MAX_BODY_SIZE / cluster->size_after), 1);
    NodeList inputs = {0};
    LIST_EACH (variable, &cluster->uses.items[0].chain.variables)
        LIST_PUSH(graph_arena(graph), &inputs, *variable);
    const Node *first = ir_variable(graph, 1, false, "first"),
               *last = ir_variable(graph, 1, false, "last");
    LIST_PUSH(graph_arena(graph), &inputs, first);
    LIST_PUSH(graph_arena(graph), &inputs, last);

    const Node *carried[] = {ir_variable(graph, 1, false, "i"), new_like(graph, inputs.items[0])};
    const Node *done = ir_op(graph, OP_MUL, carried[0], ir_number(graph, in_a_trip), NULL);
    const Node *index = ir_op(graph, OP_ADD, first, done, NULL);
    ir_name(index, "index");
    const Node *state = after_row(graph, cluster, rows, carried[1], index);
    for (int i = 1; i < in_a_trip; i++) {
        const Node *has_more = ir_op(graph, OP_LESS, index, last, NULL);
        index = ir_op(graph, OP_MIN, ir_op(graph, OP_ADD, index, ir_number(graph, 1), NULL), last,
                      NULL);
        state =
            ir_op(graph, OP_SELECT, has_more, after_row(graph, cluster, rows, state, index), state);
    }
    const Node *next[] = {ir_op(graph, OP_LESS, index, last, NULL), state};
    const Node *loop = ir_loop(graph, ir_close(graph, NULL, CAPTURE_OLDER, carried, 2, next, 2),
                               (cluster->longest + in_a_trip - 1) / in_a_trip,
                               (const Node *[]){ir_boolean(graph, true), inputs.items[0]});
    const Node *top = ir_result(graph, loop, 1);
    return ir_close(graph, "fold_rows", CAPTURE_NOTHING, inputs.items, inputs.count, &top, 1);
}

// Equal chains, as of two of one letter, have the same rows.
static NodeList arguments_for(Search *search, const Cluster *cluster, LoopRows *rows, Map *firsts,
                              const Chain *chain) {
    uint64_t key = 0;
    LIST_EACH (link, &chain->links) key = hash_mix(key + 1, link->body->id);
    if (!map_get(firsts, key)) {
        int first = rows->stride ? rows->numbers.count / (4 * rows->stride) : 0;
        map_put(search->arena, firsts, key, map_number(first + 1));
        LIST_EACH (link, &chain->links) add_row(search, cluster, rows, link);
    }
    int first = (int)(intptr_t)map_get(firsts, key) - 1;
    NodeList args = {0};
    LIST_PUSH(search->arena, &args, chain->links.items[0].before);
    LIST_EACH (shared, &chain->shared) LIST_PUSH(search->arena, &args, *shared);
    LIST_PUSH(search->arena, &args, ir_number(search->graph, first));
    LIST_PUSH(search->arena, &args, ir_number(search->graph, first + chain->links.count - 1));
    return args;
}

static const Node **images_of(Arena *arena, const Map *images, const Node *const *nodes,
                              int count) {
    const Node **found = ARENA_ARRAY(arena, const Node *, count);
    for (int i = 0; i < count; i++) found[i] = map_get(images, nodes[i]->id) ?: nodes[i];
    return found;
}

// `calls` holds the arguments of the loop for each top of a chain, by its id.
static void rewrite(Reroller *reroller, Expansion *expansion, Closure loop, const Map *calls) {
    Graph *graph = reroller->graph;
    Arena *arena = graph_arena(graph);
    int count = expansion->kernel->function->result_count;
    NodeList order = ir_order(arena, expansion->roots, count);
    Map images = {0};
    LIST_EACH (item, &order) {
        const Node *node = *item, *image;
        const NodeList *call = map_get(calls, node->id);
        if (node->count == 0) continue;
        if (call)
            image = ir_result(
                graph, ir_call(graph, loop, images_of(arena, &images, call->items, call->count)),
                0);
        else
            image = ir_remake(graph, node, images_of(arena, &images, node->args, node->count));
        if (image == node) continue;
        ir_name(image, node->name);
        map_put(arena, &images, node->id, image);
        map_put(arena, &reroller->originals, (uintptr_t)image,
                map_get(&reroller->originals, (uintptr_t)node) ?: node);
    }
    expansion->roots = images_of(arena, &images, expansion->roots, count);
}

static bool reroll_one_cluster(Reroller *reroller, ChainKind kind, const Map *kept) {
    Search search = {reroller->graph, graph_arena(reroller->graph)};
    Expansions expansions = expansions_new(search.graph, reroller->scene, kind, kept);
    find_clusters(&search, &expansions, kind);
    const Cluster *cluster = choose_cluster(&search);
    if (!cluster) return false;
    LoopRows rows = rows_new(&search, cluster);
    Closure loop = loop_function(search.graph, cluster, &rows);
    Map firsts = {0}, calls = {0};
    LIST_EACH (use, &cluster->uses) {
        NodeList args = arguments_for(&search, cluster, &rows, &firsts, &use->chain);
        const Node *top = use->chain.links.items[use->chain.links.count - 1].node;
        map_put(search.arena, &calls, top->id, arena_copy(search.arena, &args, sizeof args));
        use->expansion->is_changed = true;
    }
    LIST_EACH (expansion, &expansions.list)
        if (expansion->is_changed) rewrite(reroller, expansion, loop, &calls);
    LIST_PUSH(search.arena, &reroller->loops, rows);
    reroller->scene = expansions_to_scene(search.graph, reroller->scene, &expansions);
    return true;
}

void reroll(Reroller *reroller, ChainKind kind, const Map *kept) {
    while (reroll_one_cluster(reroller, kind, kept)) continue;
}
