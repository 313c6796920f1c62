// The distance to a polyhedron, for a vector of points at once. They lie close together as a rule,
// so they go through the BVH as one packet.
#include "cpu/simd/polyhedron.h"

// A box must be nearer by this share to be opened. From far away all of them tie, up to rounding.
#define GAIN (1 - 5e-7F)

typedef struct {
    Floats x, y, z;
} Points;

typedef struct {
    Floats square;
    const FaceNode *node;
} Pending;

ALWAYS_INLINE Floats along(const float *row, Points p, Floats start) {
    return mul_add(p.x, splat(row[0]),
                   mul_add(p.y, splat(row[1]), mul_add(p.z, splat(row[2]), start)));
}

ALWAYS_INLINE Pending pending_box(const FaceNode *node, Points p) {
    Floats sum = splat(0);
    for (int i = 0; i < 3; i++) {
        Floats place = along(node->rows[i], p, splat(node->rows[i][3]));
        Floats past = greater(absolute(place) - node->half[i], splat(0));
        sum = mul_add(past, past, sum);
    }
    return (Pending){sum, node};
}

ALWAYS_INLINE Floats square_to_side(Floats x, Floats y, float along_x, float along_y,
                                    float weight) {
    Floats t = lesser(greater((x * along_x + y * along_y) * weight, splat(0)), splat(1));
    x -= t * along_x;
    y -= t * along_y;
    return mul_add(x, x, y * y);
}

// Of the nearest face so far. The height over it is 0 for a point that is beside it.
typedef struct {
    Floats square, height;
} Nearest;

ALWAYS_INLINE Nearest nearer_of(Nearest known, const FramedFace *face, Points p) {
    const Floats zero = splat(0);
    Points q = {p.x - face->origin[0], p.y - face->origin[1], p.z - face->origin[2]};
    Floats x = along(face->axes[0], q, zero), y = along(face->axes[1], q, zero);
    Floats z = along(face->axes[2], q, zero), from_end = x - face->base;
    float left = face->apex[0], right = left - face->base, height = face->apex[1];
    Mask is_over = (y > 0) & (x * height > y * left) & (from_end * height < y * right);
    Floats past = greater(greater(-x, from_end), zero);
    Floats sides = lesser(square_to_side(x, y, left, height, face->weights[0]),
                          square_to_side(from_end, y, right, height, face->weights[1]));
    Floats square = mul_add(z, z, choose(is_over, zero, lesser(mul_add(past, past, y * y), sides)));
    return (Nearest){lesser(square, known.square),
                     choose(square < known.square, choose(is_over, z, zero), known.height)};
}

// The nearer child, as most lanes that still care see it, goes on top.
ALWAYS_INLINE Pending *push_children(Pending *top, const FaceNode *children, Points p,
                                     Floats limit) {
    Pending a = pending_box(children, p), b = pending_box(children + 1, p);
    unsigned wants_a = bits_of(a.square < limit), wants_b = bits_of(b.square < limit);
    unsigned a_wins = bits_of(a.square < b.square);
    bool is_a_first = __builtin_popcount(a_wins & wants_a) > __builtin_popcount(~a_wins & wants_b);
    if (wants_b && is_a_first) *top++ = b;
    if (wants_a) *top++ = a;
    if (wants_b && !is_a_first) *top++ = b;
    return top;
}

static Nearest find_nearest(const Polyhedron *polyhedron, Points p, Floats limit) {
    Nearest least = {limit};
    Pending stack[POLYHEDRON_MAX_DEPTH + 2], *top = stack;
    *top++ = pending_box(polyhedron->nodes, p);
    while (top > stack) {
        top--;
        const FaceNode *node = top->node;
        if (!bits_of(top->square < least.square * GAIN)) continue;
        for (int i = 0; i < node->count; i++)
            least = nearer_of(least, &polyhedron->framed[node->first + i], p);
        if (!node->count)
            top = push_children(top, &polyhedron->nodes[node->first], p, least.square * GAIN);
    }
    return least;
}

Floats polyhedron_distances(const Polyhedron *polyhedron, Floats x, Floats y, Floats z, int count) {
    if (count <= 0) return splat(0);
    Floats start = choose(lane_numbers() < (float)count, splat(1e36F), splat(0));
    Nearest nearest = find_nearest(polyhedron, (Points){x, y, z}, start);
    Floats distances = root(nearest.square);
    Vec known = {0};
    float clearance = 0;
    bool is_inside = false;
    for (int i = 0; i < count && i < LANES; i++) {
        // A point in the empty ball around another has the same sign.
        Vec point = {x[i], y[i], z[i]};
        float reach = 0.9F * fmaxf(clearance, distances[i]);
        if (polyhedron->faces.is_simple && nearest.height[i] != 0)
            is_inside = nearest.height[i] < 0;
        else if (i == 0 || !(vec_square(point - known) < reach * reach))
            is_inside = columns_hold(polyhedron->columns, point);
        known = point;
        clearance = distances[i];
        // A face that is buried in another shell is inside too.
        if (is_inside) distances[i] = -distances[i] - 1e-30F;
    }
    return distances;
}
