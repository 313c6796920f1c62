// A hole is capped by a cone from its middle to its rim, which makes the winding number whole
// everywhere. A crack gets a cone from each side. Those cancel, and must not count as surface.
#include "sampled/repair.h"

#include "base/list.h"
#include "base/map.h"

// As shares of the model's size: corners closer than this are one, and a face's two sides are
// tried this far from it.
#define WELD_DISTANCE 1e-6
#define SIDE_DISTANCE 2e-5F

// A corner's number also stands for the edge from it to the next corner of its face.
typedef struct {
    Arena *arena;
    Vec *points;
    int *corners;
    int point_count, corner_count;
    int *edges; // Sorted by their two points.
} Topology;

typedef struct {
    Topology *topology;
    int *table; // One more than a point's number, or 0.
    size_t mask;
    Vec low;
    float reach;
} Welder;

static size_t slot_of(const Welder *welder, const int cell[3]) {
    return hash_mix(hash_mix(hash_mix(1, cell[0]), cell[1]), cell[2]) & welder->mask;
}

static void cell_at(const Welder *welder, Vec point, float shift, int cell[3]) {
    for (int axis = 0; axis < 3; axis++)
        cell[axis] =
            (int)((point[axis] - welder->low[axis] + shift) / (32 * welder->reach) + 0.37F);
}

static int find_in_cell(const Welder *welder, const int cell[3], Vec point) {
    for (size_t i = slot_of(welder, cell); welder->table[i]; i = (i + 1) & welder->mask) {
        Vec apart = (welder->topology->points[welder->table[i] - 1] - point) / welder->reach;
        if (vec_square(apart) <= 1) return welder->table[i] - 1;
    }
    return -1;
}

static int welded(Welder *welder, Vec point) {
    int low[3], high[3], cell[3];
    cell_at(welder, point, -welder->reach, low);
    cell_at(welder, point, welder->reach, high);
    for (cell[0] = low[0]; cell[0] <= high[0]; cell[0]++)
        for (cell[1] = low[1]; cell[1] <= high[1]; cell[1]++)
            for (cell[2] = low[2]; cell[2] <= high[2]; cell[2]++) {
                int found = find_in_cell(welder, cell, point);
                if (found >= 0) return found;
            }
    cell_at(welder, point, 0, cell);
    size_t slot = slot_of(welder, cell);
    while (welder->table[slot]) slot = (slot + 1) & welder->mask;
    welder->topology->points[welder->topology->point_count++] = point;
    welder->table[slot] = welder->topology->point_count;
    return welder->topology->point_count - 1;
}

static void weld(Topology *topology, Faces faces, const Box *box) {
    size_t slots = 16, corners = 3 * (size_t)faces.count;
    while (slots < corners + corners / 4) slots *= 2;
    Welder welder = {topology, ARENA_ARRAY(topology->arena, int, slots), slots - 1,
                     vec_load(box->low), (float)(WELD_DISTANCE * vec_greatest(box_size(box)))};
    topology->points = arena_take(topology->arena, corners * sizeof(Vec));
    topology->corners = ARENA_ARRAY(topology->arena, int, corners);
    LIST_EACH (face, &faces) {
        int *next = topology->corners + topology->corner_count;
        for (int k = 0; k < 3; k++) next[k] = welded(&welder, face->corners[k]);
        if (next[0] != next[1] && next[1] != next[2] && next[2] != next[0])
            topology->corner_count += 3;
    }
}

static int edge_end(const Topology *topology, int edge) {
    return topology->corners[edge % 3 == 2 ? edge - 2 : edge + 1];
}

static int lower_point(const Topology *topology, int edge) {
    int from = topology->corners[edge], to = edge_end(topology, edge);
    return from < to ? from : to;
}

static int upper_point(const Topology *topology, int edge) {
    return topology->corners[edge] + edge_end(topology, edge) - lower_point(topology, edge);
}

// A stable counting sort of the edges by one of their points.
static void sort_edges(Topology *topology, int (*point_of)(const Topology *, int)) {
    int *starts = ARENA_ARRAY(topology->arena, int, topology->point_count + 1);
    int *sorted = ARENA_ARRAY(topology->arena, int, topology->corner_count);
    for (int edge = 0; edge < topology->corner_count; edge++) starts[point_of(topology, edge)]++;
    for (int i = 1; i <= topology->point_count; i++) starts[i] += starts[i - 1];
    for (int i = topology->corner_count - 1; i >= 0; i--) {
        int edge = topology->edges ? topology->edges[i] : i;
        sorted[--starts[point_of(topology, edge)]] = edge;
    }
    topology->edges = sorted;
}

// How many of the sorted edges, from this one on, join the same two points.
static int run_length(const Topology *topology, int first) {
    const int *edges = topology->edges + first;
    int count = 1;
    while (first + count < topology->corner_count &&
           lower_point(topology, edges[count]) == lower_point(topology, edges[0]) &&
           upper_point(topology, edges[count]) == upper_point(topology, edges[0]))
        count++;
    return count;
}

// For each edge, the other face's, or -1 unless exactly two faces meet there.
static const int *find_twins(const Topology *topology) {
    int *twins = ARENA_ARRAY(topology->arena, int, topology->corner_count);
    for (int first = 0, count = 0; first < topology->corner_count; first += count) {
        const int *edges = topology->edges + first;
        count = run_length(topology, first);
        for (int i = 0; i < count; i++) twins[edges[i]] = count == 2 ? edges[1 - i] : -1;
    }
    return twins;
}

static Face face_at(const Topology *topology, int index, int way) {
    const int *corners = topology->corners + 3 * (size_t)index;
    const Vec *points = topology->points;
    return (Face){{points[corners[1 - way]], points[corners[1]], points[corners[1 + way]]}};
}

// Gives each face of a sheet its way, 1 or -1. The larger area keeps the way that it had.
static void orient_sheet(const Topology *topology, const int *twins, int seed, int *ways,
                         int *queue) {
    int count = 0;
    double vote = 0;
    ways[queue[count++] = seed] = 1;
    for (int i = 0; i < count; i++) {
        int index = queue[i];
        Face face = face_at(topology, index, 1);
        vote += ways[index] * vec_wide_length(face_area(&face));
        for (int edge = 3 * index; edge < 3 * index + 3; edge++) {
            int twin = twins[edge];
            if (twin < 0 || ways[twin / 3]) continue;
            bool agrees = topology->corners[twin] != topology->corners[edge];
            ways[queue[count++] = twin / 3] = agrees ? ways[index] : -ways[index];
        }
    }
    for (int i = 0; i < count && vote < 0; i++) ways[queue[i]] *= -1;
}

static const int *orient(const Topology *topology) {
    int count = topology->corner_count / 3, *ways = ARENA_ARRAY(topology->arena, int, count);
    int *queue = ARENA_ARRAY(topology->arena, int, count);
    const int *twins = find_twins(topology);
    for (int i = 0; i < count; i++)
        if (!ways[i]) orient_sheet(topology, twins, i, ways, queue);
    return ways;
}

typedef struct {
    int from, to;
} RimEdge;

typedef LIST(RimEdge) Rim;

// The edges that more faces run along one way than the other.
static Rim find_rim(const Topology *topology, const int *ways) {
    Rim rim = {0};
    for (int first = 0, count = 0; first < topology->corner_count; first += count) {
        const int *edges = topology->edges + first;
        int low = lower_point(topology, *edges), high = upper_point(topology, *edges), upward = 0;
        count = run_length(topology, first);
        for (int i = 0; i < count; i++)
            upward += topology->corners[edges[i]] == low ? ways[edges[i] / 3] : -ways[edges[i] / 3];
        for (; upward > 0; upward--) LIST_PUSH(topology->arena, &rim, (RimEdge){low, high});
        for (; upward < 0; upward++) LIST_PUSH(topology->arena, &rim, (RimEdge){high, low});
    }
    return rim;
}

static int hole_of(int *parents, int point) {
    while (parents[point] != point) point = parents[point] = parents[parents[point]];
    return point;
}

// The tip of a cone is the mean of the rim, weighted by length.
static void add_caps(const Topology *topology, Rim rim, Faces *faces) {
    const Vec *points = topology->points;
    int *parents = ARENA_ARRAY(topology->arena, int, topology->point_count);
    double(*sums)[4] = arena_alloc(topology->arena, topology->point_count * sizeof *sums);
    for (int i = 0; i < topology->point_count; i++) parents[i] = i;
    LIST_EACH (edge, &rim) {
        int hole = hole_of(parents, edge->to);
        parents[hole_of(parents, edge->from)] = hole;
    }
    LIST_EACH (edge, &rim) {
        Vec from = points[edge->from], to = points[edge->to];
        double length = vec_wide_length(to - from), *sum = sums[hole_of(parents, edge->from)];
        for (int axis = 0; axis < 3; axis++) sum[axis] += length * (from[axis] + to[axis]) / 2;
        sum[3] += length;
    }
    LIST_EACH (edge, &rim) {
        const double *sum = sums[hole_of(parents, edge->from)];
        Vec tip = vec_of_doubles((double[]){sum[0] / sum[3], sum[1] / sum[3], sum[2] / sum[3]});
        faces->items[faces->count++] = (Face){{points[edge->to], points[edge->from], tip}};
    }
}

// Whether the solid lies on just one side of a face, at its centre or towards a corner.
static bool is_surface(const Columns *columns, const Face *face, float apart) {
    Vec aside = vec_unit(face_area(face)) * apart, centre = face_centre(face);
    for (int k = 0; k < 4; k++) {
        Vec point = k == 0 ? centre : centre + 0.8F * (face->corners[k - 1] - centre);
        if (columns_hold(columns, point + aside) != columns_hold(columns, point - aside))
            return true;
    }
    return false;
}

// A cap that cancels another is hidden, and a sheet that only has such caps encloses nothing.
static void hide_idle_caps(Arena *scratch, Faces *faces, int first_cap, float apart) {
    const Columns *columns = columns_new(scratch, *faces);
    bool encloses = false;
    for (int i = 0; i < first_cap && !encloses; i++)
        encloses = is_surface(columns, &faces->items[i], apart);
    bool *is_kept = ARENA_ARRAY(scratch, bool, faces->count);
    for (int i = first_cap; i < faces->count; i++)
        is_kept[i] = is_surface(columns, &faces->items[i], apart);
    int kept = first_cap;
    for (int i = first_cap; i < faces->count; i++) {
        if (!is_kept[i]) continue;
        Face cap = faces->items[i];
        faces->items[i] = faces->items[kept];
        faces->items[kept++] = cap;
    }
    faces->hidden_count = faces->count - kept;
    if (!encloses) faces->count = 0;
}

Faces faces_repair(Arena *arena, Faces faces) {
    Box box = faces_box(faces);
    float size = faces.count ? vec_greatest(box_size(&box)) : 0;
    if (!(size > 1e-15F)) return (Faces){0};
    Topology topology = {arena_new()};
    weld(&topology, faces, &box);
    sort_edges(&topology, upper_point);
    sort_edges(&topology, lower_point);
    const int *ways = orient(&topology);
    Rim rim = find_rim(&topology, ways);
    int count = topology.corner_count / 3;
    Faces closed = {arena_take(arena, sizeof(Face) * ((size_t)count + rim.count + 1)), count};
    for (int i = 0; i < count; i++) closed.items[i] = face_at(&topology, i, ways[i]);
    add_caps(&topology, rim, &closed);
    if (count > 0) hide_idle_caps(topology.arena, &closed, count, SIDE_DISTANCE * size);
    arena_free(topology.arena);
    return closed;
}
