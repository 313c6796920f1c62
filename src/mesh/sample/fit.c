// Each cell has 3 × 3 × 3 samples. If their values are nearly linear, the surface is one smooth
// sheet. Otherwise each sample is moved down its gradient onto the surface. Small features attract
// these *feet* from far around, since they are the nearest surface there. The cell is simple if
// all its feet lie on one, two or three nearly flat faces.
#include "mesh/sample/fit.h"

#include "mesh/sample/roots.h"

enum { SIDE = 5, SAMPLES = SIDE * SIDE * SIDE, CELL_SAMPLES = 27, CENTRE = 13 };

// Shares of a cell's side: how far its samples may be from linear, and how far beyond it feet
// count.
#define MAX_RESIDUAL 0.15F
#define MARGIN 0.125F
// The sag of the longest edges in a cell, as a share of that residual.
#define SAG_SHARE 0.56F
// Cosines: how far normals may turn on a face that is alone or has neighbours.
#define LONE_FACE 0.85F
#define SAME_FACE 0.92F
// The cosine between two faces from which they may enclose something thin.
#define BACK_TO_BACK (-0.6F)
// The sine of the least angle between a crease and a third face.
#define THIRD_FACE 0.38F
// A surface that has no gradient, as at a jump, is sampled with this many cells along the solid.
#define BLIND_CELLS 200

typedef struct {
    Vec position, normal;
    int sample; // That it came from.
} Foot;

typedef struct {
    const Sampler *sampler;
    float side; // Of a child.
    Vec positions[SAMPLES];
    const float *values;
    Foot feet[SAMPLES];
    // The real ones come first. At the others the field only touches zero, or the descent missed.
    int foot_count, real_count;
    uint8_t near_children[SAMPLES]; // For each foot, a bit for each child that it counts for.
} Block;

static int sample_of(int child, int i) {
    static const uint8_t offsets[CELL_SAMPLES] = {0,  1,  2,  5,  6,  7,  10, 11, 12,
                                                  25, 26, 27, 30, 31, 32, 35, 36, 37,
                                                  50, 51, 52, 55, 56, 57, 60, 61, 62};
    return 2 * ((child & 1) + SIDE * (child >> 1 & 1) + SIDE * SIDE * (child >> 2)) + offsets[i];
}

// A child's samples, and the strides between them.
typedef float Cell[CELL_SAMPLES];
static const int strides[3] = {1, 3, 9};

static bool has_next(int i, int axis) {
    static const unsigned samples_with_next[3] = {0333333333, 0077077077, 0000777777};
    return samples_with_next[axis] >> i & 1;
}

static bool is_one_sided(const Cell values) {
    int inside = 0;
    for (int i = 0; i < CELL_SAMPLES; i++) inside += value_is_inside(values[i]);
    return inside % CELL_SAMPLES == 0;
}

// Whether the steepest slope between the samples could not reach zero from any of them.
static bool is_far(const Cell values) {
    if (!is_one_sided(values)) return false;
    float least = INFINITY;
    for (int i = 0; i < CELL_SAMPLES; i++)
        least = fabsf(values[i]) < least ? fabsf(values[i]) : least;
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < CELL_SAMPLES; i++)
            if (has_next(i, axis) && 1.5F * fabsf(values[i + strides[axis]] - values[i]) > least)
                return false;
    return true;
}

// Takes the feet of the two opposite corners that are nearest to the surface.
static void choose_linear_spots(const Block *block, int child, const Cell values, Vec gradient,
                                Fit *fit) {
    static const int corners[] = {0, 2, 6, 8};
    int best = 0;
    for (int i = 1; i < COUNT_OF(corners); i++)
        if (fabsf(values[corners[i]] - values[26 - corners[i]]) <
            fabsf(values[best] - values[26 - best]))
            best = corners[i];
    Vec normal = vec_unit(gradient);
    float slope = vec_dot(normal, gradient);
    for (int i = best; fit->spot_count < 2; i = 26 - best)
        fit->spots[fit->spot_count++] =
            block->positions[sample_of(child, i)] - normal * (values[i] / slope);
}

static bool fit_linear(const Block *block, int child, const Cell values, Fit *fit) {
    Vec rise = {0};
    for (int axis = 0; axis < 3; axis++)
        rise[axis] = (values[CENTRE + strides[axis]] - values[CENTRE - strides[axis]]) / 2;
    float residual = 0;
    for (int z = -1, i = 0; z <= 1; z++)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++, i++) {
                float linear = rise[0] * (float)x + rise[1] * (float)y + rise[2] * (float)z;
                float miss = fabsf(values[i] - values[CENTRE] - linear);
                residual = residual > miss ? residual : miss;
            }
    Vec gradient = rise * (2 / block->side);
    residual /= (float)vec_wide_length(gradient);
    if (!(residual <= MAX_RESIDUAL * block->side)) return false;
    float excess = SAG_SHARE * residual / block->sampler->grid->max_sag;
    choose_linear_spots(block, child, values, gradient, fit);
    fit->faces = (FitFaces){excess > 1 ? FIT_FAILED : 1,
                            {(fit->spots[0] + fit->spots[1]) / 2},
                            {vec_unit(gradient)},
                            2 * residual + block->sampler->grid->cell};
    fit->is_clear = is_one_sided(values);
    fit->leaf_count = excess;
    return true;
}

typedef struct {
    Vec start, normal;
    float value, distance;
    int sample;
} Descent;

static int start_descents(const Block *block, const bool *is_wanted, Descent *descents) {
    Vec starts[SAMPLES];
    float steps[SAMPLES];
    int samples[SAMPLES], count = 0, kept = 0;
    for (int i = 0; i < SAMPLES; i++) {
        starts[count] = block->positions[i];
        samples[count] = i;
        steps[i] = grid_step(block->sampler->grid, block->side);
        count += is_wanted[i];
    }
    const Tangent *tangents = sampler_tangents(block->sampler, starts, steps, count);
    for (int i = 0; i < count; i++) {
        float distance = tangents[i].value / tangents[i].slope;
        if (tangents[i].is_smooth && fabsf(distance) < 1.5F * block->side)
            descents[kept++] =
                (Descent){starts[i], tangents[i].normal, tangents[i].value, distance, samples[i]};
    }
    return kept;
}

// A descent that did not end where it was expected to has met another face than its own.
static void place_feet(Block *block, const Vec *roots, int count) {
    Vec strays[SAMPLES];
    float steps[SAMPLES], limit = 0.02F * block->side;
    int samples[SAMPLES], stray_count = 0;
    block->foot_count = 0;
    for (int i = 0; i < count; i++) {
        if (vec_square(roots[i] - block->feet[i].position) < limit * limit) {
            block->feet[block->foot_count++] =
                (Foot){roots[i], block->feet[i].normal, block->feet[i].sample};
            continue;
        }
        steps[stray_count] = grid_step(block->sampler->grid, block->side);
        samples[stray_count] = block->feet[i].sample;
        strays[stray_count++] = roots[i];
    }
    const Tangent *tangents = sampler_tangents(block->sampler, strays, steps, stray_count);
    for (int i = 0; i < stray_count; i++)
        if (tangents[i].is_smooth)
            block->feet[block->foot_count++] = (Foot){strays[i], tangents[i].normal, samples[i]};
}

// Each descent goes a little past where the surface should be, and then twice further still.
static void find_feet(Block *block, const bool *is_wanted) {
    static const float overshoots[] = {1, 1.15F, 3.5F};
    const Grid *grid = block->sampler->grid;
    Descent descents[SAMPLES];
    Bracket brackets[SAMPLES];
    Vec ends[SAMPLES];
    bool came_close[SAMPLES];
    int count = start_descents(block, is_wanted, descents), real = 0;
    for (int round = 0; round < COUNT_OF(overshoots); round++) {
        for (int i = 0; i < count; i++) {
            float beyond = value_is_inside(descents[i].value) ? -grid->thinnest : grid->thinnest;
            ends[i] = descents[i].start -
                      descents[i].normal * (descents[i].distance * overshoots[round] + beyond / 2);
        }
        const float *values = sampler_values(block->sampler, ends, count);
        int left = 0;
        for (int i = 0; i < count; i++) {
            Descent each = descents[i];
            bool starts_inside = value_is_inside(each.value);
            if (starts_inside == value_is_inside(values[i])) {
                came_close[left] =
                    round ? came_close[i] : fabsf(values[i]) < 0.2F * fabsf(each.value);
                descents[left++] = each;
                continue;
            }
            block->feet[real] =
                (Foot){each.start - each.normal * each.distance, each.normal, each.sample};
            brackets[real++] = bracket_between(each.start, each.value, ends[i], values[i]);
        }
        count = left;
    }
    const Vec *roots = roots_find(block->sampler, brackets, real, 0.003F * block->side);
    place_feet(block, roots, real);
    block->real_count = block->foot_count;
    for (int i = 0; i < count; i++)
        if (came_close[i])
            block->feet[block->foot_count++] = (Foot){
                descents[i].start - descents[i].normal * descents[i].distance, descents[i].normal};
}

typedef struct {
    const Foot *items[SAMPLES];
    int count;
} Feet;

static void assign_feet(Block *block) {
    static const uint8_t halves[3][2] = {{0x55, 0xaa}, {0x33, 0xcc}, {0x0f, 0xf0}};
    float margin = MARGIN * block->side, reach = block->side + margin;
    for (int i = 0; i < block->foot_count; i++) {
        Vec off = block->feet[i].position - block->positions[SAMPLES / 2];
        unsigned children = 0xff;
        for (int axis = 0; axis < 3; axis++)
            children &= (halves[axis][0] * ((off[axis] > -reach) & (off[axis] < margin))) |
                        (halves[axis][1] * ((off[axis] < reach) & (off[axis] > -margin)));
        block->near_children[i] = (uint8_t)children;
    }
}

static void gather_feet(const Block *block, int child, bool is_real, Feet *feet) {
    int count = 0, first = is_real ? 0 : block->real_count;
    for (int i = first; i < (is_real ? block->real_count : block->foot_count); i++) {
        feet->items[count] = &block->feet[i];
        count += block->near_children[i] >> child & 1 ? 1 : 0;
    }
    feet->count = count;
}

// The foot whose normal points most against a direction.
static const Foot *most_against(const Feet *feet, Vec direction) {
    const Foot *best = feet->items[0];
    for (int i = 1; i < feet->count; i++)
        if (vec_dot(feet->items[i]->normal, direction) < vec_dot(best->normal, direction))
            best = feet->items[i];
    return best;
}

typedef struct {
    const Foot *feet[FIT_MAX_FACES]; // One on each.
    int count;
    float max_sag, max_step;
} Faces;

// Normals around a sharp edge of an exact distance lie between those of its faces, so the faces
// are those of the extreme normals.
static Faces choose_faces(const Block *block, const Feet *feet) {
    const Grid *grid = block->sampler->grid;
    const Foot *a = most_against(feet, feet->items[0]->normal), *b = most_against(feet, a->normal);
    Faces faces = {
        {a, b}, 1, grid->max_sag, fminf(0.03F * block->side, 4 * grid->tolerance) + grid->cell / 2};
    float cosine = vec_dot(a->normal, b->normal);
    if (cosine > LONE_FACE) return faces;
    faces.count = 2;
    faces.max_sag = fminf(grid->tolerance, grid->max_sag);
    if (cosine < FIT_OPPOSED) {
        float width = fabsf(vec_dot(a->position - b->position, a->normal - b->normal)) / 2;
        faces.max_sag = fminf(faces.max_sag, fmaxf(width, grid->cell) / 2);
        return faces;
    }
    Vec along = vec_unit(vec_cross(a->normal, b->normal));
    const Foot *c = most_against(feet, along), *d = most_against(feet, -along);
    faces.feet[2] = -vec_dot(c->normal, along) > vec_dot(d->normal, along) ? c : d;
    faces.count += fabsf(vec_dot(faces.feet[2]->normal, along)) > THIRD_FACE;
    return faces;
}

// On a smooth face, the chord between two feet is at right angles to the mean of their normals.
static bool is_on_face(const Faces *faces, const Foot *face, const Foot *foot) {
    Vec chord = foot->position - face->position;
    return vec_dot(foot->normal, face->normal) > (faces->count == 1 ? LONE_FACE : SAME_FACE) &&
           fabsf(vec_dot(chord, foot->normal + face->normal)) < 2 * faces->max_step &&
           fabsf(vec_dot(chord, foot->normal - face->normal)) < 8 * faces->max_sag;
}

static bool is_explained(const Faces *faces, const Foot *foot) {
    int plane_count = 0;
    for (int i = 0; i < faces->count; i++) {
        const Foot *face = faces->feet[i];
        if (is_on_face(faces, face, foot)) return true;
        plane_count +=
            fabsf(vec_dot(foot->position - face->position, face->normal)) < faces->max_step;
    }
    return plane_count >= 2 &&
           vec_dot(faces->feet[0]->normal, faces->feet[1]->normal) >= FIT_OPPOSED;
}

// Whether some face passes near each change of sign between the samples.
static bool explains_signs(const Block *block, int child, const Cell values, const Faces *faces) {
    for (int i = 0; i < CELL_SAMPLES; i++)
        for (int axis = 0; axis < 3; axis++) {
            if (!has_next(i, axis) ||
                value_is_inside(values[i]) == value_is_inside(values[i + strides[axis]]))
                continue;
            Vec middle = block->positions[sample_of(child, i)];
            middle[axis] += block->side / 4;
            bool is_near = false;
            for (int k = 0; k < faces->count; k++)
                is_near |= fabsf(vec_dot(middle - faces->feet[k]->position,
                                         faces->feet[k]->normal)) < block->side / 2;
            if (!is_near) return false;
        }
    return true;
}

static bool are_back_to_back(const Faces *faces, const Foot *foot) {
    for (int i = 0; i < faces->count; i++)
        if (vec_dot(faces->feet[i]->normal, foot->normal) < BACK_TO_BACK) return true;
    return false;
}

// A wall or a gap between two samples is found by their gradients (dips.c). So at one, those must
// not be another face's, even one that lies outside the cell.
static bool governs_samples(const Block *block, int child, const Faces *faces) {
    bool is_own[SAMPLES] = {0};
    for (int i = 0; i < CELL_SAMPLES; i++) is_own[sample_of(child, i)] = true;
    Faces loose = *faces;
    loose.max_sag *= 4, loose.max_step *= 2;
    bool is_wall = are_back_to_back(faces, faces->feet[0]);
    for (const Foot *foot = block->feet; foot < block->feet + block->real_count; foot++)
        if (is_own[foot->sample] && (is_wall || are_back_to_back(faces, foot)) &&
            !is_explained(&loose, foot))
            return false;
    return true;
}

static void take_spots(const Feet *feet, Fit *fit) {
    if (feet->count == 0) return;
    fit->spot_count = 2;
    fit->spots[0] = feet->items[0]->position;
    fit->spots[1] = feet->items[feet->count - 1]->position;
}

// Spots on a crease, or in the middle of a wall, depend on the shapes of both faces.
static void centre_spots(const Block *block, int child, Fit *fit) {
    const Vec *normals = fit->faces.normals, *points = fit->faces.points;
    Vec centre = block->positions[sample_of(child, CENTRE)];
    float cosine = vec_dot(normals[0], normals[1]);
    for (int k = 0; k < 2; k++) {
        Vec *spot = &fit->spots[k];
        if (cosine >= FIT_OPPOSED)
            *spot = centre +
                    vec_unit(vec_cross(normals[0], normals[1])) * (k ? 0.4F : -0.4F) * block->side;
        float a = vec_dot(points[0] - *spot, normals[0]),
              b = vec_dot(points[1] - *spot, normals[1]);
        *spot += cosine < FIT_OPPOSED ? (normals[0] - normals[1]) * (a - b) / (2 - 2 * cosine)
                                      : way_to_crease(normals[0], a, normals[1], b);
    }
}

static Fit fit_feet(const Block *block, int child, const Cell values) {
    Fit fit = {0};
    Feet feet;
    gather_feet(block, child, false, &feet);
    take_spots(&feet, &fit);
    for (int i = 1; i < feet.count; i++)
        fit.has_speck |= fabsf(vec_dot(feet.items[i]->normal, feet.items[0]->normal)) < LONE_FACE;
    gather_feet(block, child, true, &feet);
    take_spots(&feet, &fit);
    Faces faces = feet.count ? choose_faces(block, &feet) : (Faces){0};
    bool fits = block->side * BLIND_CELLS < block->sampler->grid->size ||
                explains_signs(block, child, values, &faces);
    for (int i = 0; fits && i < feet.count; i++) fits = is_explained(&faces, feet.items[i]);
    fits = fits && (faces.count < 2 || governs_samples(block, child, &faces));
    fit.faces = (FitFaces){fits ? faces.count : FIT_FAILED,
                           .slack = faces.max_step + 4 * fminf(faces.max_sag, 0.03F * block->side)};
    for (int i = 0; i < faces.count; i++)
        fit.faces.points[i] = faces.feet[i]->position, fit.faces.normals[i] = faces.feet[i]->normal;
    fit.is_missed = feet.count && is_one_sided(values);
    fit.foot = fit.spots[0];
    if (fit.faces.count == 2) centre_spots(block, child, &fit);
    return fit;
}

// A face that was chosen from the normals around a sharp edge lies on two of the outer ones.
bool fit_is_within(const Fit *fit, const FitFaces *outer) {
    if (fit->faces.count == FIT_FAILED) return false;
    for (int i = 0; i < fit->faces.count && !fit->is_clear; i++) {
        int score = 0;
        for (int k = 0; outer && k < outer->count; k++) {
            float cosine = vec_dot(fit->faces.normals[i], outer->normals[k]);
            if (fabsf(vec_dot(fit->faces.points[i] - outer->points[k], outer->normals[k])) <
                outer->slack + fit->faces.slack)
                score += cosine > LONE_FACE ? 2 : cosine > 0;
        }
        if (score < 2) return false;
    }
    return true;
}

void fit_children(const Sampler *sampler, GridIndex low, int bits, unsigned wanted, Fit fits[8]) {
    Block block;
    block.sampler = sampler;
    block.side = grid_side(sampler->grid, bits - 1);
    Vec first = grid_position(sampler->grid, low), *position = block.positions;
    for (int z = 0; z < SIDE; z++)
        for (int y = 0; y < SIDE; y++)
            for (int x = 0; x < SIDE; x++)
                *position++ = first + (Vec){(float)x, (float)y, (float)z} * (block.side / 2);
    block.values = sampler_values(sampler, block.positions, SAMPLES);
    Cell cells[8];
    bool needs_foot[SAMPLES] = {0};
    unsigned uneven = 0;
    // Samples that are a cell apart are closer than any feature needs, so every other one will do.
    int stride = bits <= 2 ? 2 : 1;
    for (int child = 0; child < 8; child++) {
        fits[child] = (Fit){0};
        if (!(wanted >> child & 1)) continue;
        for (int i = 0; i < CELL_SAMPLES; i++) cells[child][i] = block.values[sample_of(child, i)];
        if (is_far(cells[child]) || fit_linear(&block, child, cells[child], &fits[child])) continue;
        uneven |= 1U << child;
        for (int i = 0; i < CELL_SAMPLES; i += stride) needs_foot[sample_of(child, i)] = true;
    }
    if (!uneven) return;
    find_feet(&block, needs_foot);
    assign_feet(&block);
    for (int child = 0; child < 8; child++)
        if (uneven >> child & 1) fits[child] = fit_feet(&block, child, cells[child]);
}
