@@ What lies around the scene in each target; see uniforms.c, pixel.c and distance.c.

@section header
@if es
#version 300 es
@end
@if desktop
#version 330 core
@end
@if vulkan
#version 450
@end
// $title, compiled by sdfc.
$fixed_params
@if es
precision highp float; precision highp int;
@end

@if shadertoy
$params
@else
@if vulkan
layout(set = 0, binding = 0, std140) uniform Uniforms {
    vec2 u_resolution; // In pixels. All the rest may be left at 0.
    vec2 u_mouse; // In pixels from the top left; it turns the camera.
    float u_time; // In seconds.
    $params
};
layout(location = 0) out vec4 frag_color;
@else
uniform vec2 u_resolution; // In pixels.
@if time
uniform float u_time; // In seconds.
@end
@if hosted
uniform vec2 u_corner;
uniform float u_sample;
uniform vec3 u_eye, u_target;
@else
@if orbits
uniform vec2 u_mouse; // Optional, in pixels. It turns the camera.
@end
@end
$params
@if gives_bits
out uvec4 frag_color; // The bits of floats, which WebGL 2 can store with no extension.
@else
@if has_guides
layout(location = 0) out vec4 frag_color;
layout(location = 1) out vec4 frag_guides[3];
@else
out vec4 frag_color;
@end
@end
@end
@end
$samplers
@if samples_rays
@unless hosted
const int SAMPLES = $samples; // Rays for each pixel; fewer is faster.
@if view_lines
vec3 eye, target;
@else
vec3 eye = $eye, target = $target;
@end
@end
@end
$param_variables

@section fixed_params
// Built in: $name = $value.

@section params
@if shadertoy
const $type $name = $value;$remark
@end
@if paste
$type $name = $value;$remark
@end
@if hosted
uniform $type $uniform;
@else
@if desktop
uniform $type $uniform = $value;$remark
@end
@if es
uniform $type $uniform;$remark
uniform bool $flag; // While this is false, 0 stands for $value.
@end
@if vulkan
$type $uniform;$remark
bool $flag; // While this is false, 0 stands for $value.
@end
@end

@section param_variables
$type $name;

@section param_choices
$name = $flag || $uniform != $zero ? $uniform : $value;

@section spawn
struct Ray { vec3 origin, direction, weight; vec4 state;$more };
Ray pending[$pending_limit];
int pending_count;
@if has_guides
vec4 guides[3] = vec4[3](vec4(0.0), vec4(0.0), vec4(0.0));
@end

@@ Mesa repeats a `++` or `--` in the index of an array of structs once for each field.
void spawn(Ray ray) {
    if (!any(greaterThan(ray.weight, vec3(0.0))) || pending_count == $pending_limit) return;
    pending[pending_count] = ray;
    pending_count++;
}

@section photons_in
@@ The table of src/render/photons.h.
uniform sampler2D u_photons;

vec3 photons_in(vec2 key) {
    int size = $photon_width * textureSize(u_photons, 0).y;
    for (int i = int(key.x * float(size));; i = (i + 1) % size) {
        vec4 slot = texelFetch(u_photons, ivec2(i % $photon_width, i / $photon_width), 0);
        if (slot.w == 0.0 || slot.w == 1.0 + key.y) return slot.rgb;
    }
}

@section bounce
// The light that one ray brings, and in w how much of the pixel it covers.
vec4 bounce(Ray ray)

@section camera
Ray camera(vec2 pixel, float index)

@section light_at
// The light that one sample of a pixel sees, and in w how much of the pixel it covers.
vec4 light_at(vec2 pixel, float index)

@section follow
// The light of one sample of a pixel: that of the camera's ray, and of all that it spawns.
vec4 light_at(vec2 pixel, float index) {
    Ray ray = camera(pixel, index);
    vec4 light = vec4(0.0);
    for (pending_count = 0;; ray = pending[pending_count]) {
        light += bounce(ray);
        if (pending_count == 0) break;
        pending_count--;
    }
    return light;
}

@section orbit
// Swings the eye around the target, and then over it as far as the pole.
void orbit(vec3 up, vec2 turn) {
    vec3 arm = eye - target, side = normalize(cross(up, arm) + 1e-9 * up.yzx), back = cross(side, up);
    float rise = clamp(atan(dot(arm, up), dot(arm, back)) + turn.y, -1.57, 1.57);
    eye = target + length(arm) * (cos(rise) * (cos(turn.x) * back + sin(turn.x) * side) + sin(rise) * up);
}

@section loops_still_run
// After 65,535 trips in all, llvmpipe silently ends each loop after one. A sample is then worthless.
bool loops_still_run() {
    int trips = 0;
    while (float(trips) < min($resolution.x, 1.0) + 1.0) trips++;
    return trips > 1;
}

@section steer
@if orbits
if ($mouse != vec2(0.0)) orbit($up, (0.5 - $mouse / $resolution) * vec2(6.0, $mouse_rise));
@end

@section main
@if shadertoy
void mainImage(out vec4 frag_color, in vec2 pixel) {
@else
void main() {
@end
@if vulkan
    vec2 pixel = vec2(gl_FragCoord.x, u_resolution.y - gl_FragCoord.y);
@end
    $param_choices
    $preparations
    $view_lines
    $steer
    vec4 sum = vec4(0.0);
@if has_long_loops
    float count = 0.0;
    for (int i = 0; i < SAMPLES; i++) {
        vec4 light = expose(light_at($pixel, float(i)));
        if (i > 0 && !loops_still_run()) break;
        sum += light;
        count++;
    }
    frag_color = encode(sum / count, $pixel);
@else
    for (int i = 0; i < SAMPLES; i++) sum += expose(light_at($pixel, float(i)));
    frag_color = encode(sum / float(SAMPLES), $pixel);
@end
}

@section sums
@if page
uniform highp usampler2D u_sums;
vec4 sum_so_far() { return uintBitsToFloat(texelFetch(u_sums, ivec2(gl_FragCoord.xy), 0)); }
@else
uniform sampler2D u_sums;
vec4 sum_so_far() { return texelFetch(u_sums, ivec2(gl_FragCoord.xy), 0); }
@end

@section sample pass
void main() {
    $preparations
    vec4 light = expose(light_at(gl_FragCoord.xy + u_corner, u_sample));
@if page
    frag_color = floatBitsToUint(u_sample > 0.0 ? sum_so_far() + light : light);
@else
    frag_color = loops_still_run() ? light : vec4(-1e30);
@end
}

@section finish pass
uniform float u_share;

void main() { frag_color = encode(u_share * sum_so_far(), gl_FragCoord.xy + u_corner); }

@section vertex
@if es
#version 300 es
@else
#version 330 core
@end
void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }

@section paste header
// The shapes and materials of $title, compiled by sdfc.
// This is for pasting into a shader. Call:
//
//   ${prefix}scene_distance(p)
//   ${prefix}scene_step(p)
//   ${prefix}scene_surface(p, normal)
$fixed_params
@if needs_wide_integers

precision highp int;
@end
@if time

// Assign the time in seconds to this before you call them.
float $time_name = $start_time;
@end
@if params

// The script's params, which you may assign to.
$params
@end

@section paste names
${prefix}scene_distance ${prefix}scene_step ${prefix}scene_surface ${prefix}Surface

@section scene_distance
// The signed distance, as the script defines it.
float ${prefix}scene_distance(vec3 p)

@section scene_step
// How far a ray can go from p without crossing a surface. March by this.
float ${prefix}scene_step(vec3 p)

@section nearest
    float least = ${prefix}scene_distance(p);
    least += 1e-5 * (abs(least) + length(p));

@section scene_surface
// The material of the nearest shape.
${prefix}Surface ${prefix}scene_surface(vec3 p, vec3 normal)
