// Flat shapes lie on each other in source order, as in a drawing program. Each is lifted only above
// those that it may overlap, so the pile stays too thin to show in perspective.
#include "scene/instances/layers.h"

#include <math.h>

// A side that moves may be anywhere.
static int square_of(const Layers *layers, int axis, Operand side, int if_live) {
    double low = layers->extent.low[axis].value, high = layers->extent.high[axis].value;
    if (side.live || !(low < high)) return if_live;
    return (int)fmin(fmax((side.value - low) / (high - low) * LAYERS_ACROSS, 0), LAYERS_ACROSS - 1);
}

int layers_add(Layers *layers, const Bounds *box, int paint) {
    int first[2], last[2], layer = 0;
    for (int i = 0; i < 2; i++) {
        first[i] = square_of(layers, i, box->low[i], 0);
        last[i] = square_of(layers, i, box->high[i], LAYERS_ACROSS - 1);
    }
    for (int x = first[0]; x <= last[0]; x++)
        for (int y = first[1]; y <= last[1]; y++) {
            int below = layers->tops[x][y].paint;
            int least = layers->tops[x][y].layer + (below != 0 && below != paint);
            if (least > layer) layer = least;
        }
    for (int x = first[0]; x <= last[0]; x++)
        for (int y = first[1]; y <= last[1]; y++)
            layers->tops[x][y].layer = layer, layers->tops[x][y].paint = paint;
    return layer;
}
