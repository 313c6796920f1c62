@@ Instances, and the queries about them; see instances.c and queries.c. A loop that works out a distance is
@@ left from its bottom, since llvmpipe runs the rest of a trip even after every pixel has left.

@section types
struct Hit { float t, instance$steps; };

@section instance
@if is_moved
// A shape's place: the way from the world to its own coordinates, and a box around it there.
@end
@if solo
const struct Instance { int id;$turn_field vec3$shift_field low, high;$glow_field } instance = $solo_place;
@else
struct Instance { int id;$turn_field vec3$shift_field low, high;$glow_field$row_field };
@end

@section surface
struct ${prefix}Surface {$fields };

@section surface start
    if (id < 0.0) return $nothing;
@unless solo
    Instance instance = instance_at(int(id));
@end
@if reads_point
    vec3 p = ${turn}point$shift;
@end
@if reads_normal
    vec3 n = ${turn}normal;
@end
@if reads_view
    vec3 v = ${turn}view;
@end

@section normal_at
vec3 normal_at(float id, vec3 point, float spacing) {
@if has_instances
@unless solo
    Instance instance = instance_at(int(max(id, 0.0)));
@end
@if is_plane
    if ($is_plane) return vec3(0.0, 1.0, 0.0)$turn_back;
@end
    vec3 p = ${turn}point$shift, slope = vec3(0.0);
@if solo
    for (int i = 0; i < 4; i++) {
@else
    for (int i = 0;; i++) {
@end
        vec3 corner = vec3(ivec3(9, 12, 10) >> i & 1) * 2.0 - 1.0;
        slope += corner * instance_distance(instance, p + corner * max(spacing, $finest_spacing * length(p)))$clearance;
@unless solo
        if (i == 3) break;
@end
    }
    return slope$turn_back / max(length(slope), 1e-30);
@else
    return vec3(0.0);
@end
}

@section to_local
@if is_moved
origin = ${turn}origin$shift;
@end
@if turn
direction = ${turn}direction;
@end

@section clip
// Where a ray enters and leaves a box.
vec2 clip(vec3 low, vec3 high, vec3 origin, vec3 direction, float far) {
    vec3 rate = 1.0 / (direction + 1e-20), a = (low - origin) * rate, b = (high - origin) * rate;
    vec3 on = min(a, b), off = max(a, b);
    return vec2($early * max(max(on.x, on.y), max(on.z, 0.0)), min(min(off.x, off.y), min(off.z, far)));
}

@section clip_cone
// Where a ray enters and leaves a box that grows by `spread` for each unit of the way.
vec2 clip_cone(vec3 low, vec3 high, vec3 origin, vec3 direction, float far, float spread) {
    vec3 up = direction + spread + 1e-20, down = spread - direction + 1e-20, a = (low - origin) / up;
    vec3 b = (origin - high) / down, on = max(a * step(0.0, up), b * step(0.0, down));
@@ A `mix` by numbers may be worked out as a + t * (b - a), which loses `far` beside a huge a.
    vec3 off = min(mix(vec3(far), a, lessThan(up, vec3(0.0))), mix(vec3(far), b, lessThan(down, vec3(0.0))));
    return vec2($early * max(max(on.x, on.y), max(on.z, 0.0)), min(min(off.x, off.y), min(off.z, far)));
}

@section room_at
float box_gap(Instance instance, vec3 p) { return distance(p, clamp(p, instance.low, instance.high)); }
float room_at(Instance instance, vec3 p, float d) { return box_gap(instance, p) > 0.0 ? max(d, box_gap(instance, p)) : d; }

@section nodes
// A box around some instances. A search's cursor is the next node, and a range of instances to visit.
struct Node { vec3 low, high; uint bits; };

Node node_at(int index) {
    const vec3 corner = $corner, cell = $cell;
    uvec4 words = $nodes(index);
    vec3 low = vec3(ivec3(words.xyz & 0xffffu)), high = vec3(ivec3(words.xyz >> 16));
    return Node(corner + cell * low, corner + cell * high, words.w);
}

bool is_searching(ivec3 cursor) { return cursor.y == cursor.z && cursor.x < $node_count; }

// A leaf links to its first instance, and any other node to the one after all that it holds.
void descend(inout ivec3 cursor, Node node, bool is_met) {
    int link = int(node.bits >> 8), count = int(node.bits & 15u);
    cursor.x = is_met || count > 0 ? cursor.x + 1 : link;
    if (is_met) cursor.yz = ivec2(link, link + count);
}

@section next_on_ray
bool next_on_ray(inout ivec3 cursor$kind_parameter, vec3 origin, vec3 direction, float far, float room) {
    if (is_searching(cursor)) do {
        Node node = node_at(cursor.x);
        vec2 span = clip(node.low - room, node.high + room, origin, direction, far);
        descend(cursor, node, span.x <= span.y$kind_test);
    } while (is_searching(cursor));
    return cursor.y < cursor.z;
}

@section next_in_cone
bool next_in_cone(inout ivec3 cursor$kind_parameter, vec3 origin, vec3 direction, float far, float spread) {
    if (is_searching(cursor)) do {
        Node node = node_at(cursor.x);
        vec2 span = clip_cone(node.low, node.high, origin, direction, far, spread);
        descend(cursor, node, span.x <= span.y$kind_test);
    } while (is_searching(cursor));
    return cursor.y < cursor.z;
}

@section next_near
bool next_near(inout ivec3 cursor$kind_parameter, vec3 point, float reach) {
    if (is_searching(cursor)) do {
        Node node = node_at(cursor.x);
        float gap = distance(point, clamp(point, node.low, node.high));
        descend(cursor, node, gap <= max(reach, 0.0)$kind_test);
    } while (is_searching(cursor));
    return cursor.y < cursor.z;
}

@section search
for (ivec3 cursor = ivec3(0, 0, $loose_count); $goes_on$search(cursor, $limits);) {
    Instance instance = instance_at(cursor.y++);
@if mixed
    if ((kind_of(instance) & $kind) != 0) $visit
@else
    $visit
@end
}

@section hit_march
// One step towards a surface. The march holds t, and a 1 in w once it has arrived.
vec4 hit_march(vec4 march, $distances d, float tolerance, float reach)

@section keep_hit
@if steps
void keep_hit(inout Hit hit, Hit next) { hit = Hit(next.t, next.instance < 0.0 ? hit.instance : next.instance, hit.steps + next.steps); }
@else
void keep_hit(inout Hit hit, Hit next) { if (next.instance >= 0.0) hit = next; }
@end

@section meet
Hit $visitor(${instance}vec3 origin, vec3 direction, float far, float tolerance) {
    $to_local
@if cones_only
    vec2 span = clip_cone(instance.low, instance.high, origin, direction, far, 0.0);
@else
    vec2 span = clip(instance.low, instance.high, origin, direction, far);
@end
    vec4 march = vec4(span.x, 0.0, 0.0, 0.0);
@if steps
    float steps = 0.0;
@end
@if has_endless
    $distances d = $distances(0.0);
@end
    for (int i = 0; i < $max_steps && span.x <= span.y; i++) {
@if steps
        steps++;
@end
@if has_endless
        d = instance_distance(instance, origin + march.x * direction);
        march = hit_march(march, d, tolerance, span.y);
@else
        march = hit_march(march, instance_distance(instance, origin + march.x * direction), tolerance, span.y);
@end
        if (march.w >= 1.0 || march.x > span.y) break;
    }
    bool is_hit = march.x < (march.w >= 1.0 ? far : span.y);
@if has_endless
    // A ray that runs out of steps is creeping along a surface, unless it is lost in an endless shape's space.
    if (march.w < 1.0 && d$clearance > $lost * march.x && distance(instance.low, instance.high) >= $endless) is_hit = false;
@end
    return Hit(is_hit ? march.x : far, is_hit ? float(instance.id) : -1.0$steps);
}

@section meet_plane
Hit meet_plane(Instance instance, vec3 origin, vec3 direction, float far, float tolerance) {
    $to_local
    float t = -origin.y / direction.y;
    bool is_hit = t > 0.0 && t < far;
    return Hit(is_hit ? t : far, is_hit ? float(instance.id) : -1.0$no_steps);
}

@section trace
Hit $name(vec3 origin, vec3 direction, float far, float tolerance) {
    Hit hit = Hit(far, -1.0$no_steps);
    $visits
    return hit;
}

@section trace both
// An opaque surface wins over glass that barely covers it, such as the floor under a tumbler.
Hit trace(vec3 origin, vec3 direction, float far, float tolerance) {
    Hit hit = trace_glass(origin, direction, far, tolerance);
    far = min(far, hit.t + $glass_yield * (tolerance + $tolerance_rate * hit.t));
    Hit opaque = trace_opaque(origin, direction, far, tolerance);
    if (opaque.instance < 0.0) opaque.t = hit.t;
    keep_hit(hit, opaque);
    return hit;
}

@section sharp_shadow
float sharp_shadow(vec3 origin, vec3 direction, float far, float tolerance) {
@if table
    Hit hit = Hit(far, -1.0$no_steps);
    $visits
    return hit.instance < 0.0 ? 1.0 : 0.0;
@else
    return $name(origin, direction, far, tolerance).instance < 0.0 ? 1.0 : 0.0;
@end
}

@section shade_march
// One step along a shadow ray. The march holds t, and the darkness so far in w.
vec4 shade_march(vec4 march, $distances d, float room, float tolerance, float reach)

@section shade
float $visitor(${instance}vec3 origin, vec3 direction, float far, float tolerance, float spread) {
    $to_local
    vec2 span = clip_cone(instance.low, instance.high, origin, direction, far, spread);
    vec4 march = vec4(span.x, 0.0, 0.0, 0.0);
    for (int i = 0; i < $max_steps && span.x <= span.y; i++) {
        $distances d = instance_distance(instance, origin + march.x * direction);
        march = shade_march(march, d, room_at(instance, origin + march.x * direction, d$clearance), tolerance, spread);
        if (march.w >= 1.0 || march.x > span.y) break;
    }
    return max(1.0 - march.w, 0.0);
}

@section shade_plane
float shade_plane(Instance instance, vec3 origin, vec3 direction, float far, float tolerance, float spread) {
    return meet_plane(instance, origin, direction, far, tolerance).instance < 0.0 ? 1.0 : 0.0;
}

@section soft_shadow
float soft_shadow(vec3 origin, vec3 direction, float far, float tolerance, float spread) {
    float light = 1.0;
    $visits
    return light;
}

@section glow_march
// One step through a halo. The march holds t, where the halo takes its color, and its light.
vec4 glow_march(vec4 march, $distances d, float tolerance, float reach)

@section halo
vec3 $visitor(${instance}vec3 origin, vec3 direction, float far, float tolerance) {
    vec3 from = ${turn}origin$shift, along = ${turn}direction;
    vec2 span = clip(instance.low - instance.glow, instance.high + instance.glow, from, along, far);
    if (span.x > span.y) return vec3(0.0);
    vec4 march = vec4(span.x, 0.0, 0.0, 0.0);
    for (int i = 0; i < $max_steps; i++) {
        march = glow_march(march, instance_distance(instance, from + march.x * along), tolerance, instance.glow);
        if (march.w >= 1.0 || march.x > span.y) break;
    }
    return march.z * surface_at(float(instance.id), origin + march.y * direction, -direction, -direction, vec2(0.0)).emission;
}

@section glow_along
vec3 glow_along(vec3 origin, vec3 direction, float far, float tolerance) {
    vec3 light = vec3(0.0);
    $visits
    return light;
}

@section approach
float $visitor(${instance}vec3 point, float least) {
    vec3 p = ${turn}point$shift;
    if (box_gap(instance, p) > max(least, 0.0)) return least;
    return min(least, room_at(instance, p, instance_distance(instance, p)$clearance));
}

@section clearance_at
float clearance_at(vec3 point, float least) {
    $visits
    return least;
}

@section enclose
// Notes the instance and its place in the script, if it holds the point and comes after the last.
void enclose(Instance instance, vec3 point, inout ivec2 last) {
    vec3 p = ${turn}point$shift;
    if ($order > last.y && p == clamp(p, instance.low, instance.high) && instance_distance(instance, p)$clearance < 0.0)
        last = ivec2(instance.id, $order);
}

@section glass_at
// The last glass instance that holds a point, or -1.
float glass_at(vec3 point) {
    ivec2 last = ivec2(-1);
    $visits
    return float(last.x);
}
