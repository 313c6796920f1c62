// Marching tetrahedra (Doi and Koide, 1991). There is a vertex on each edge whose ends differ, and
// one polygon in each tetrahedron, with further vertices where creases cross its faces. Which
// vertices are joined follows from the signs, so the surface is a manifold whatever the field does.
// A polygon's triangles stay in its tetrahedron, so those of different polygons cannot cross.
#include "mesh/contour/contour.h"

#include "mesh/contour/feature.h"

enum { MAX_LOOP = 4 << (SEGMENT_MAX_DEPTH + 1), ALL_POINTS = 15, MAX_SUSPECTS = 8 };

// The cosine between two normals that are taken for one face's, within one tetrahedron.
#define SAME_FACE 0.9F
#define LENGTH_COST 0.02F

// A polygon before its creases are known. Side i runs from vertex i to the next.
typedef struct {
    int kind; // Among `crossed_edges`.
    int count, vertices[4], segments[4];
} Section;

typedef struct {
    int vertex;
    uint8_t support;  // A bit for each of the tetrahedron's points that it lies between.
    bool is_open;     // A crease that has not been joined to its other end.
    bool is_reversed; // Its second normal comes first along the loop.
} LoopPoint;

typedef struct {
    int count;
    LoopPoint nodes[MAX_LOOP];
} Loop;

typedef struct {
    const Sampler *sampler;
    Complex complex;
    EdgeMap vertex_on, segment_between;
    LIST(Bracket) brackets;
    Vertices vertices;
    Segments segments;
    LIST(int) corners;
} Contour;

// With the points that are inside first: the edges that the surface crosses, counter-clockwise as
// seen from outside, for one, two and three of them.
static const int crossed_edges[3][4][2] = {
    {{0, 1}, {0, 2}, {0, 3}}, {{0, 2}, {0, 3}, {1, 3}, {1, 2}}, {{0, 3}, {1, 3}, {2, 3}}};

static void swap(int *a, int *b) {
    int first = *a;
    *a = *b;
    *b = first;
}

// Keeps the orientation, and returns how many are inside.
static int put_inside_first(const Complex *complex, int points[4]) {
    int count = 0;
    bool is_odd = false;
    for (int i = 0; i < 4; i++) {
        if (!complex->points.items[points[i]].is_inside) continue;
        is_odd ^= i != count;
        swap(&points[i], &points[count++]);
    }
    if (is_odd) swap(&points[count < 3 ? 2 : 0], &points[count < 3 ? 3 : 1]);
    return count;
}

static int vertex_on(Contour *contour, int inside, int outside) {
    Arena *scratch = contour->sampler->scratch;
    int vertex = edge_map_get(&contour->vertex_on, inside, outside);
    if (vertex >= 0) return vertex;
    const Point *a = &contour->complex.points.items[inside],
                *b = &contour->complex.points.items[outside];
    edge_map_add(scratch, &contour->vertex_on, inside, outside, contour->vertices.count);
    LIST_PUSH(scratch, &contour->brackets, (Bracket){a->position, b->position, a->value, b->value});
    LIST_PUSH(
        scratch, &contour->vertices,
        (Vertex){.key = key_between(a->key, b->key),
                 .seam_bits = feature_seam_bits(&contour->complex, (int[]){inside, outside}, 2)});
    return contour->vertices.count - 1;
}

// The normals of detail that was not followed say nothing about the triangles.
static void roughen(Vertex *vertex, const Bracket *edge) {
    vertex->normals[0] = (Vec){0};
    vertex->tolerance = vec_length(edge->outside - edge->inside) / 2;
}

static Section *find_sections(Contour *contour) {
    Complex *complex = &contour->complex;
    Section *sections = SCRATCH(contour->sampler, Section, complex->tetrahedra.count),
            *section = sections;
    contour->vertex_on = edge_map_new(contour->sampler->scratch, complex->points.count);
    LIST_EACH (each, &complex->tetrahedra) {
        int inside_count = put_inside_first(complex, each->points);
        section->count = inside_count == 2 ? 4 : 3;
        section->kind = inside_count - 1;
        for (int i = 0; i < section->count; i++) {
            const int *ends = crossed_edges[inside_count - 1][i];
            section->vertices[i] = vertex_on(contour, each->points[ends[0]], each->points[ends[1]]);
        }
        section++;
    }
    const SurfacePoint *points =
        roots_describe(contour->sampler, contour->brackets.items, contour->brackets.count);
    const Bracket *edge = contour->brackets.items;
    LIST_EACH (vertex, &contour->vertices) {
        *vertex = vertex_of(points++, vertex->key, vertex->seam_bits);
        if (box_tree_touches(&contour->sampler->thickets, vertex->position, vertex->position))
            roughen(vertex, edge);
        edge++;
    }
    return sections;
}

// A segment is set up the same way from both of its tetrahedra, which may be in different regions.
static int segment_of(Contour *contour, const Tetrahedron *tetrahedron, const Section *section,
                      int side) {
    int next = (side + 1) % section->count, from = section->vertices[side],
        to = section->vertices[next];
    const Vertex *vertices = contour->vertices.items;
    if (!feature_may_lie_between(vertices[from].normals[0], vertices[to].normals[0]))
        return NO_SEGMENT;
    if (sampler_is_at_tangle(contour->sampler, vertices[from].position, vertices[to].position))
        return NO_SEGMENT;
    int segment = edge_map_get(&contour->segment_between, from, to);
    if (segment >= 0) return segment;
    const int *a = crossed_edges[section->kind][side], *b = crossed_edges[section->kind][next];
    int shared = a[0] == b[0] ? 0 : 1;
    int face[3] = {tetrahedron->points[a[shared]], tetrahedron->points[a[!shared]],
                   tetrahedron->points[b[!shared]]};
    if (vertices[from].key > vertices[to].key) swap(&from, &to), swap(&face[1], &face[2]);
    Arena *scratch = contour->sampler->scratch;
    edge_map_add(scratch, &contour->segment_between, from, to, contour->segments.count);
    LIST_PUSH(
        scratch, &contour->segments,
        (Segment){from, to, {face[0], face[1], face[2]}, 0, NO_VERTEX, {NO_SEGMENT, NO_SEGMENT}});
    return contour->segments.count - 1;
}

static void add_segment(const Contour *contour, Loop *loop, int index, LoopPoint model) {
    const Segment *segment = index == NO_SEGMENT ? NULL : &contour->segments.items[index];
    if (!segment || segment->middle == NO_VERTEX) return;
    add_segment(contour, loop, segment->halves[model.is_reversed], model);
    model.vertex = segment->middle;
    model.is_open = contour->vertices.items[segment->middle].rank == RANK_CREASE;
    loop->nodes[loop->count++] = model;
    add_segment(contour, loop, segment->halves[!model.is_reversed], model);
}

static void fill_loop(const Contour *contour, const Section *section, Loop *loop) {
    loop->count = 0;
    for (int i = 0; i < section->count; i++) {
        const int *a = crossed_edges[section->kind][i];
        const int *b = crossed_edges[section->kind][(i + 1) % section->count];
        int support = 1 << a[0] | 1 << a[1], segment = section->segments[i];
        loop->nodes[loop->count++] = (LoopPoint){section->vertices[i], (uint8_t)support};
        if (segment == NO_SEGMENT) continue;
        add_segment(contour, loop, segment,
                    (LoopPoint){.support = (uint8_t)(support | 1 << b[0] | 1 << b[1]),
                                .is_reversed =
                                    contour->segments.items[segment].from != section->vertices[i]});
    }
}

static void add_triangle(Contour *contour, int a, int b, int c) {
    LIST_PUSH(contour->sampler->scratch, &contour->corners, a);
    LIST_PUSH(contour->sampler->scratch, &contour->corners, b);
    LIST_PUSH(contour->sampler->scratch, &contour->corners, c);
}

static void add_cone(Contour *contour, const Loop *loop, int apex) {
    for (int i = 0; i < loop->count; i++)
        add_triangle(contour, apex, loop->nodes[i].vertex,
                     loop->nodes[(i + 1) % loop->count].vertex);
}

static const Vertex *vertex_at(const Contour *contour, const Loop *loop, int node) {
    return &contour->vertices.items[loop->nodes[node].vertex];
}

// A diagonal that runs along a face of the tetrahedron is not allowed, since the neighbour might
// draw it too.
static bool may_join(const Loop *loop, int from, int to) {
    return to - from == 1 || to - from == loop->count - 1 ||
           (loop->nodes[from].support | loop->nodes[to].support) == ALL_POINTS;
}

// Mostly how far a triangle is turned from the surface, and a little how long it is.
static float triangle_cost(const Contour *contour, const Loop *loop, int a, int b, int c) {
    const Vertex *corners[3] = {vertex_at(contour, loop, a), vertex_at(contour, loop, b),
                                vertex_at(contour, loop, c)};
    Vec first = corners[1]->position - corners[0]->position,
        second = corners[2]->position - corners[0]->position, area = vec_cross(first, second);
    float cost = 3 * vec_length(area) + LENGTH_COST * (vec_square(first) + vec_square(second) +
                                                       vec_square(second - first));
    for (int i = 0; i < 3; i++) cost -= vec_dot(area, vertex_normal_near(corners[i], area));
    return cost;
}

// For the part of a loop between two nodes: its cheapest triangles, by the apex of the outermost.
typedef struct {
    float costs[MAX_LOOP][MAX_LOOP];
    uint8_t apexes[MAX_LOOP][MAX_LOOP];
} Triangulation;

// By dynamic programming (Klincsek, 1980). Returns false if too few diagonals are allowed.
static bool triangulate(const Contour *contour, const Loop *loop, Triangulation *best) {
    float least = INFINITY;
    for (int from = loop->count - 2; from >= 0; from--)
        for (int to = from + 1; to < loop->count; to++) {
            least = to == from + 1 ? 0 : INFINITY;
            for (int apex = from + 1; apex < to && may_join(loop, from, to); apex++) {
                float cost = best->costs[from][apex] + best->costs[apex][to];
                if (cost < least) cost += triangle_cost(contour, loop, from, apex, to);
                if (cost < least) least = cost, best->apexes[from][to] = (uint8_t)apex;
            }
            best->costs[from][to] = least;
        }
    return least < INFINITY;
}

static void add_between(Contour *contour, const Loop *loop, const Triangulation *best, int from,
                        int to) {
    if (to - from < 2) return;
    int apex = best->apexes[from][to];
    add_triangle(contour, loop->nodes[from].vertex, loop->nodes[apex].vertex,
                 loop->nodes[to].vertex);
    add_between(contour, loop, best, from, apex);
    add_between(contour, loop, best, apex, to);
}

static int add_centre(Contour *contour, const Loop *loop) {
    Vertex centre = *vertex_at(contour, loop, 0);
    centre.position = centre.normals[0] = (Vec){0};
    for (int i = 0; i < loop->count; i++) {
        const Vertex *vertex = vertex_at(contour, loop, i);
        centre.position += vertex->position / (float)loop->count;
        centre.key = key_between(centre.key, vertex->key);
        if (vertex->rank == RANK_SMOOTH) centre.normals[0] += vertex->normals[0];
    }
    centre.normals[0] = vec_unit(centre.normals[0]);
    centre.rank = centre.seam_bits = 0;
    LIST_PUSH(contour->sampler->scratch, &contour->vertices, centre);
    return contour->vertices.count - 1;
}

static void add_polygon(Contour *contour, const Loop *loop) {
    Triangulation best;
    if (loop->count == 3)
        add_triangle(contour, loop->nodes[0].vertex, loop->nodes[1].vertex, loop->nodes[2].vertex);
    else if (triangulate(contour, loop, &best))
        add_between(contour, loop, &best, 0, loop->count - 1);
    else
        add_cone(contour, loop, add_centre(contour, loop));
}

// Where the loop crosses a crease and next crosses back, the two crossings are joined and the face
// between them is cut off. Returns false if there is no such pair.
static bool cut_along_crease(Contour *contour, Loop *loop) {
    for (int first = 0; first < loop->count; first++) {
        if (!loop->nodes[first].is_open) continue;
        int span = 1;
        while (!loop->nodes[(first + span) % loop->count].is_open) span++;
        int last = (first + span) % loop->count;
        LoopPoint *from = &loop->nodes[first], *to = &loop->nodes[last];
        if (span < 2 || span > loop->count - 2 || (from->support | to->support) != ALL_POINTS ||
            vec_dot(vertex_at(contour, loop, first)->normals[from->is_reversed],
                    vertex_at(contour, loop, last)->normals[!to->is_reversed]) < SAME_FACE)
            continue;
        from->is_open = to->is_open = false;
        Loop piece, rest;
        piece.count = span + 1, rest.count = loop->count - span + 1;
        for (int i = 0; i < piece.count; i++)
            piece.nodes[i] = loop->nodes[(first + i) % loop->count];
        for (int i = 0; i < rest.count; i++) rest.nodes[i] = loop->nodes[(last + i) % loop->count];
        add_polygon(contour, &piece);
        loop->count = rest.count;
        memcpy(loop->nodes, rest.nodes, sizeof *rest.nodes * (size_t)rest.count);
        return true;
    }
    return false;
}

static void add_triangles(Contour *contour) {
    Section *sections = find_sections(contour);
    if (!contour->vertices.items) return;
    int count = contour->complex.tetrahedra.count;
    contour->segment_between = edge_map_new(contour->sampler->scratch, contour->vertices.count);
    for (int i = 0; i < count; i++)
        for (int side = 0; side < sections[i].count; side++)
            sections[i].segments[side] =
                segment_of(contour, &contour->complex.tetrahedra.items[i], &sections[i], side);
    feature_find_creases(contour->sampler, &contour->complex, &contour->segments,
                         &contour->vertices);
    Loop loop = {0};
    for (int i = 0; i < count; i++) {
        fill_loop(contour, &sections[i], &loop);
        while (loop.count > 4 && cut_along_crease(contour, &loop)) continue;
        add_polygon(contour, &loop);
    }
}

Patch contour_region(const Sampler *sampler, Region region, Suspects *suspects) {
    ArenaMark before = arena_mark(sampler->scratch);
    Contour contour = {sampler, tetrahedra_of(sampler, region)};
    Suspects found = contour.complex.suspects;
    for (int i = 0; i < found.count; i++)
        if (found.items[i].is_lost || i % (found.count / MAX_SUSPECTS + 1) == 0)
            LIST_PUSH(sampler->kept, suspects, found.items[i]);
    add_triangles(&contour);
    Patch patch =
        patch_copy((Patch){region.parent->bits - 1, .vertices = contour.vertices.items,
                           .corners = contour.corners.items, .vertex_count = contour.vertices.count,
                           .corner_count = contour.corners.count});
    arena_rewind(sampler->scratch, before);
    return patch;
}
