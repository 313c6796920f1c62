// Builds the BVH from the top, after Gottschalk, Lin and Manocha, "OBBTree" (1996), and searches it
// for one point.
#include "ir/polyhedron/polyhedron.h"

// Below this depth nodes are halved by count, which ends within POLYHEDRON_MAX_DEPTH.
enum { LEAF_SIZE = 4, DEEPEST_SPATIAL_SPLIT = 36 };

typedef struct {
    Face *faces;
    FaceNode *nodes;
    int node_count;
    float slack; // Covers the rounding of a point that is taken into a box's frame.
} Builder;

// What one pass over a node's faces shows.
typedef struct {
    Box centres;
    Vec normal, longest_edge;
} Survey;

static Survey survey_faces(const Face *faces, int count) {
    Survey survey = {box_of_nothing()};
    float longest = 0;
    for (const Face *face = faces; face < faces + count; face++) {
        box_add_point(&survey.centres, face_centre(face));
        Vec area = face_area(face);
        survey.normal += vec_dot(area, survey.normal) < 0 ? -area : area;
        for (int k = 0; k < 3; k++) {
            Vec edge = face->corners[(k + 1) % 3] - face->corners[k];
            if (vec_square(edge) <= longest) continue;
            longest = vec_square(edge);
            survey.longest_edge = edge;
        }
    }
    return survey;
}

// A unit vector at right angles to a unit one, as near to `hint` as is well defined.
static Vec perpendicular(Vec unit, Vec hint) {
    Vec across = vec_cross(unit, vec_unit(hint));
    if (vec_square(across) < 0.01F)
        across = vec_cross(unit, fabsf(unit[0]) < 0.5F ? (Vec){1, 0, 0} : (Vec){0, 1, 0});
    return vec_unit(vec_cross(across, unit));
}

static FaceNode box_along(const Face *faces, int count, const Vec axes[3], float slack) {
    Vec columns[3];
    for (int i = 0; i < 3; i++) columns[i] = (Vec){axes[0][i], axes[1][i], axes[2][i]};
    Box box = box_of_nothing();
    for (const Face *face = faces; face < faces + count; face++)
        for (const Vec *p = face->corners; p < face->corners + 3; p++)
            box_add_point(&box, columns[0] * (*p)[0] + columns[1] * (*p)[1] + columns[2] * (*p)[2]);
    FaceNode node = {0};
    for (int i = 0; i < 3; i++) {
        vec_store(axes[i], node.rows[i]);
        node.rows[i][3] = -(box.low[i] + box.high[i]) / 2;
        node.half[i] = (box.high[i] - box.low[i]) / 2 + slack;
    }
    return node;
}

// Thickness counts for most, since it decides how many boxes seem nearer than the surface is.
static double bulk_of(const FaceNode *node) {
    double x = node->half[0], y = node->half[1], z = node->half[2];
    return x * y + y * z + z * x + 2 * fmin(x, fmin(y, z)) * fmax(x, fmax(y, z));
}

static FaceNode tightest_box(const Face *faces, int count, const Survey *survey, float slack) {
    static const Vec upright[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    FaceNode plain = box_along(faces, count, upright, slack);
    Vec normal = vec_unit(survey->normal);
    if (vec_square(normal) == 0) return plain;
    Vec along = perpendicular(normal, survey->longest_edge);
    FaceNode turned =
        box_along(faces, count, (Vec[]){along, vec_cross(normal, along), normal}, slack);
    return bulk_of(&turned) < bulk_of(&plain) ? turned : plain;
}

// Moves the faces on one side of the middle to the front, and gives their number.
static int partition(Face *faces, int count, const Box *centres) {
    Vec size = box_size(centres);
    int axis = size[0] >= size[1] && size[0] >= size[2] ? 0 : size[1] >= size[2] ? 1 : 2, kept = 0;
    float middle = centres->low[axis] + size[axis] / 2;
    for (int i = 0; i < count; i++) {
        if (face_centre(&faces[i])[axis] >= middle) continue;
        Face face = faces[i];
        faces[i] = faces[kept];
        faces[kept++] = face;
    }
    return kept;
}

static void build(Builder *builder, FaceNode *node, int first, int count, int depth) {
    Face *faces = builder->faces + first;
    Survey survey = survey_faces(faces, count);
    *node = tightest_box(faces, count, &survey, builder->slack);
    node->first = count <= LEAF_SIZE ? first : builder->node_count;
    node->count = count <= LEAF_SIZE ? count : 0;
    if (node->count) return;
    int kept = depth < DEEPEST_SPATIAL_SPLIT ? partition(faces, count, &survey.centres) : 0;
    if (kept == 0 || kept == count) kept = count / 2;
    builder->node_count += 2;
    build(builder, &builder->nodes[node->first], first, kept, depth + 1);
    build(builder, &builder->nodes[node->first + 1], first + kept, count - kept, depth + 1);
}

static float reciprocal_square(float x, float y) {
    return 1 / fmaxf(x * x + y * y, 1e-30F);
}

// The longest side is the base, so that a face with no area is still a segment.
static FramedFace framed(const Face *face) {
    const Vec *p = face->corners;
    int start = 0;
    for (int k = 1; k < 3; k++)
        if (vec_square(p[(k + 1) % 3] - p[k]) > vec_square(p[(start + 1) % 3] - p[start]))
            start = k;
    Vec base = p[(start + 1) % 3] - p[start], side = p[(start + 2) % 3] - p[start];
    Vec x = vec_square(base) > 0 ? vec_unit(base) : (Vec){1, 0, 0};
    Vec y = perpendicular(x, side - x * vec_dot(side, x));
    FramedFace out = {.base = vec_dot(base, x), .apex = {vec_dot(side, x), vec_dot(side, y)}};
    vec_store(p[start], out.origin);
    vec_store(x, out.axes[0]);
    vec_store(y, out.axes[1]);
    vec_store(vec_cross(x, y), out.axes[2]);
    out.weights[0] = reciprocal_square(out.apex[0], out.apex[1]);
    out.weights[1] = reciprocal_square(out.apex[0] - out.base, out.apex[1]);
    return out;
}

const Polyhedron *polyhedron_new(Arena *arena, Faces faces) {
    Faces closed = faces;
    faces.count -= closed.hidden_count;
    faces.hidden_count = 0;
    Polyhedron polyhedron = {faces, .box = faces_box(faces)};
    float reach = fmaxf(vec_greatest(vec_load(polyhedron.box.high)),
                        vec_greatest(-vec_load(polyhedron.box.low)));
    Arena *scratch = arena_new();
    Builder builder = {faces.items, arena_take(scratch, 2 * sizeof(FaceNode) * faces.count), 1,
                       4e-7F * reach};
    build(&builder, builder.nodes, 0, faces.count, 0);
    polyhedron.nodes = arena_copy(arena, builder.nodes, sizeof(FaceNode) * builder.node_count);
    arena_free(scratch);
    FramedFace *all = arena_take(arena, sizeof(FramedFace) * faces.count);
    for (int i = 0; i < faces.count; i++) all[i] = framed(&faces.items[i]);
    polyhedron.framed = all;
    polyhedron.columns = columns_new(arena, closed);
    return arena_copy(arena, &polyhedron, sizeof polyhedron);
}

static double dot(const float *row, const double p[3]) {
    return row[0] * p[0] + row[1] * p[1] + row[2] * p[2];
}

static double square_to_box(const FaceNode *node, const double p[3]) {
    double sum = 0;
    for (int i = 0; i < 3; i++) {
        double past = fabs(dot(node->rows[i], p) + node->rows[i][3]) - node->half[i];
        if (past > 0) sum += past * past;
    }
    return sum;
}

static double square_to_side(double x, double y, double along_x, double along_y, double weight) {
    double t = fmin(fmax((x * along_x + y * along_y) * weight, 0), 1);
    return (x - t * along_x) * (x - t * along_x) + (y - t * along_y) * (y - t * along_y);
}

static double square_to_face(const FramedFace *face, const double p[3]) {
    double q[] = {p[0] - face->origin[0], p[1] - face->origin[1], p[2] - face->origin[2]};
    double x = dot(face->axes[0], q), y = dot(face->axes[1], q), z = dot(face->axes[2], q);
    double left = face->apex[0], right = left - face->base, height = face->apex[1];
    if (y > 0 && x * height > y * left && (x - face->base) * height < y * right) return z * z;
    double past = fmax(fmax(-x, x - face->base), 0);
    return z * z + fmin(past * past + y * y,
                        fmin(square_to_side(x, y, left, height, face->weights[0]),
                             square_to_side(x - face->base, y, right, height, face->weights[1])));
}

static double search(const Polyhedron *polyhedron, const FaceNode *node, const double p[3],
                     double least) {
    for (int i = 0; i < node->count; i++)
        least = fmin(least, square_to_face(&polyhedron->framed[node->first + i], p));
    if (node->count) return least;
    const FaceNode *children = &polyhedron->nodes[node->first];
    double squares[] = {square_to_box(children, p), square_to_box(children + 1, p)};
    for (int turn = 0, i = squares[1] < squares[0]; turn < 2; turn++, i = !i)
        if (squares[i] < least) least = search(polyhedron, children + i, p, least);
    return least;
}

double polyhedron_distance(const Polyhedron *polyhedron, const double point[3]) {
    double distance = sqrt(search(polyhedron, polyhedron->nodes, point, INFINITY));
    return columns_hold(polyhedron->columns, vec_of_doubles(point)) ? -distance : distance;
}

double polyhedron_floor(const Polyhedron *polyhedron, const Interval box[3]) {
    double floor = -INFINITY;
    for (int axis = 0; axis < 3; axis++)
        floor = fmax(floor, fmax(polyhedron->box.low[axis] - box[axis].high,
                                 box[axis].low - polyhedron->box.high[axis]));
    return floor;
}
