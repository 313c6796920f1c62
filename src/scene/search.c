#include "scene/search.h"
#include <math.h>
Bounds search_bounds(Modeller *m __attribute__((unused)), const Shape *s __attribute__((unused)),
                     Operand o __attribute__((unused)), const Bounds *within) {
    return *within;
}
double search_greatest(Modeller *m __attribute__((unused)), Closure c __attribute__((unused))) {
    return INFINITY;
}
Interval search_range(Modeller *m __attribute__((unused)), Operand operand) {
    return (Interval){operand.value, operand.value};
}
Bounds search_settle(Modeller *m __attribute__((unused)), const Bounds *bounds,
                     int v __attribute__((unused))) {
    return *bounds;
}
bool search_agree(Modeller *m __attribute__((unused)), const Shape *a __attribute__((unused)),
                  const Shape *b __attribute__((unused)), const Bounds *c __attribute__((unused))) {
    return false;
}
