// Boxes of plain numbers, for the searches that run while a script compiles.
#include "scene/bounds/cuboid.h"

#include <math.h>

Cuboid cuboid_of_bounds(const Bounds *bounds) {
    Cuboid cuboid;
    for (int i = 0; i < 3; i++)
        cuboid.axes[i] = (Interval){bounds->low[i].value, bounds->high[i].value};
    return cuboid;
}

Cuboid cuboid_near(const Bounds *bounds, double size) {
    Cuboid cuboid = cuboid_of_bounds(bounds);
    for (Interval *axis = cuboid.axes; axis < cuboid.axes + 3; axis++) {
        bool has_low = !bounds_side_is_endless(axis->low);
        bool has_high = !bounds_side_is_endless(axis->high);
        if (!has_low) axis->low = (has_high ? axis->high : 0) - size;
        if (!has_high) axis->high = (has_low ? axis->low : 0) + size;
    }
    return cuboid;
}

Cuboid cuboid_empty(void) {
    Interval none = {INFINITY, -INFINITY};
    return (Cuboid){{none, none, none}};
}

void cuboid_include(Cuboid *cuboid, const double point[3]) {
    for (int i = 0; i < 3; i++)
        cuboid->axes[i] =
            (Interval){fmin(cuboid->axes[i].low, point[i]), fmax(cuboid->axes[i].high, point[i])};
}

Cuboid cuboid_meet(Cuboid a, const Cuboid *b) {
    for (int i = 0; i < 3; i++)
        a.axes[i] =
            (Interval){fmax(a.axes[i].low, b->axes[i].low), fmin(a.axes[i].high, b->axes[i].high)};
    return a;
}

double cuboid_size(const Cuboid *cuboid) {
    double size = 0;
    for (int i = 0; i < 3; i++) size = fmax(size, cuboid->axes[i].high - cuboid->axes[i].low);
    return size;
}

Cuboid cuboid_widened(Cuboid cuboid, double share) {
    double room = share * cuboid_size(&cuboid);
    for (int i = 0; i < 3; i++)
        cuboid.axes[i] = (Interval){cuboid.axes[i].low - room, cuboid.axes[i].high + room};
    return cuboid;
}

int cuboid_middle(const Cuboid *cuboid, const bool counts[3], double middle[3]) {
    int widest = 0;
    double longest = 0;
    for (int i = 0; i < 3; i++) {
        middle[i] = middle_of(cuboid->axes[i]);
        double length = counts[i] ? cuboid->axes[i].high - cuboid->axes[i].low : 0;
        if (length > longest) longest = length, widest = i;
    }
    return widest;
}
