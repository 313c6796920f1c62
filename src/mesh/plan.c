// The messages of meshing. Each says what to change.
#include "mesh/plan.h"

void plan_report_endless(const Instance *instance, Diagnostics *diagnostics) {
    diagnostics_report(diagnostics, SEVERITY_WARNING, instance->span,
                       "this shape is endless, so the mesh leaves it out");
}

static bool leave_out_endless_instances(const Scene *scene, Diagnostics *diagnostics) {
    bool has_bounded_instance = false;
    LIST_EACH (instance, &scene->instances) has_bounded_instance |= !instance->is_endless;
    LIST_EACH (instance, &scene->instances) {
        if (!instance->is_endless) continue;
        if (has_bounded_instance) {
            plan_report_endless(instance, diagnostics);
            continue;
        }
        diagnostics_report(diagnostics, SEVERITY_ERROR, instance->span,
                           "this shape is endless, and the scene has no other to mesh");
        diagnostics_note(diagnostics, (Span){0},
                         "cut a piece from it: shape.intersection(box(20))");
        break;
    }
    return has_bounded_instance;
}

static bool has_volume(const Box *box) {
    for (int axis = 0; axis < 3; axis++)
        if (!(box->low[axis] < box->high[axis] && isfinite(box->high[axis] - box->low[axis])))
            return false;
    return true;
}

bool plan_check_scene(const Scene *scene, bool wants_flat, Diagnostics *diagnostics) {
    if (scene->instances.count == 0) return true;
    if (scene->is_flat == wants_flat) return leave_out_endless_instances(scene, diagnostics);
    diagnostics_report(diagnostics, SEVERITY_ERROR, scene->instances.items->span, "%s",
                       wants_flat ? "a solid has no outline, so it cannot be drawn for cutting"
                                  : "a flat shape has no thickness, so it cannot be meshed");
    diagnostics_note(diagnostics, (Span){0}, "%s",
                     wants_flat
                         ? "make it flat: shape.projection() or shape.slice(z: 0)"
                         : "make it solid: shape.extrude(depth: 2); or write an .svg or a .dxf");
    return false;
}

Box plan_bounds(const Frame *frame) {
    Box bounds = box_of_nothing();
    const Bvh *trees[] = {&frame->still, &frame->moving};
    for (int i = 0; i < COUNT_OF(trees); i++)
        for (int at = 0; at < trees[i]->count; at++)
            if (has_volume(&trees[i]->leaves[at].box))
                box_add_box(&bounds, &trees[i]->leaves[at].box);
    return bounds;
}

static double round_up_to_two_digits(double number) {
    double unit = pow(10, floor(log10(number)) - 1);
    return ceil(number / unit) * unit;
}

static bool refuse(Diagnostics *diagnostics, const char *reason, double finest) {
    diagnostics_report(diagnostics, SEVERITY_ERROR, (Span){0}, "the detail is too fine: %s",
                       reason);
    finest = round_up_to_two_digits(finest);
    diagnostics_note(diagnostics, (Span){0}, "what will do is --cell %g with its --tolerance %g",
                     finest, finest / 10);
    return false;
}

bool plan_check_detail(const Solid *solid, Detail detail, Diagnostics *diagnostics) {
    double finest = grid_finest_cell(&solid->bounds);
    if (detail.cell > vec_greatest(box_size(&solid->bounds))) {
        diagnostics_report(diagnostics, SEVERITY_ERROR, (Span){0},
                           "a cell of %g is too large to find any surface", detail.cell);
        diagnostics_note(diagnostics, (Span){0},
                         "without --cell, cells are as fine as the shape needs");
        return false;
    }
    if ((detail.cell && detail.cell < finest) ||
        (detail.tolerance && detail.tolerance < finest / 10))
        return refuse(diagnostics, "floats cannot resolve it so far from the origin", finest);
    return true;
}

bool plan_check_memory(const Surface *surface, Diagnostics *diagnostics) {
    return !surface->fitting_cell ||
           refuse(diagnostics, "the mesh might not fit in memory", surface->fitting_cell);
}

static const char *place_of(const Surface *surface, Vec at) {
    double step = 100 * grid_decimal_step(&surface->grid), x[3];
    for (int axis = 0; axis < 3; axis++) x[axis] = rint(at[axis] / step) * step + 0.0;
    return surface->grid.is_flat ? arena_format(surface->arena, "[%g, %g]", x[0], x[1])
                                 : arena_format(surface->arena, "[%g, %g, %g]", x[0], x[1], x[2]);
}

void plan_report_losses(const Surface *surface, Diagnostics *diagnostics) {
    double cell = surface->stopped_cell ?: surface->grid.cell * surface->grid.unit;
    if (surface->stopped_cell)
        diagnostics_report(
            diagnostics, SEVERITY_WARNING, (Span){0},
            "there is too much fine detail to follow, so some below %.2g is lost, as near %s",
            2 * cell, place_of(surface, surface->stopped_at));
    else if (surface->unsearched_size)
        diagnostics_report(diagnostics, SEVERITY_WARNING, (Span){0},
                           "there is too much surface to search it all for pieces and holes finer "
                           "than %.2g, as near %s",
                           surface->unsearched_size, place_of(surface, surface->unsearched_at));
    LIST_EACH (loss, &surface->losses)
        diagnostics_report(diagnostics, SEVERITY_WARNING, (Span){0},
                           "a piece, hole or gap finer than %.2g is lost near %s", 2 * cell,
                           place_of(surface, *loss));
    if (surface->loss_count > surface->losses.count)
        diagnostics_note(diagnostics, (Span){0}, "and in %d more places",
                         surface->loss_count - surface->losses.count);
    double finer =
        round_up_to_two_digits(fmax(cell / 4, surface->grid.grain * surface->grid.unit * 64));
    if ((surface->stopped_cell || surface->loss_count) && finer < cell)
        diagnostics_note(diagnostics, (Span){0}, "for more, give a finer cell, such as --cell %g",
                         finer);
    if (surface->balance.crossing_count)
        diagnostics_report(diagnostics, SEVERITY_WARNING, (Span){0},
                           "%d pairs of triangles cross, as near %s",
                           surface->balance.crossing_count,
                           place_of(surface, surface->balance.crossing_place * surface->grid.unit));
}
