@@ What lies around the scene in each target; see uniforms.c, shader.c and distance.c.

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
precision highp float;
precision highp int;
@if samplers
precision highp sampler2D;
@end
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
@if renderer
uniform vec3 u_eye, u_target;
@else
uniform vec3 u_orbit; // Radians around and over the target, and doublings of the distance.
@end
@else
@if orbits
uniform vec2 u_mouse; // Optional, in pixels. It turns the camera.
@end
@end
$params
out vec4 frag_color;
@end
@end
$samplers
@if samples_rays
@if renderer
@else
@if hosted
@else
const int SAMPLES = $samples; // Rays for each pixel; fewer is faster.
@end
vec3 eye, target;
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

@section ray
struct Ray { vec3 origin, direction, weight; vec4 state; };
@if spawns

Ray pending[$pending_limit];
int pending_count;

void spawn(Ray ray) {
    if (any(greaterThan(ray.weight, vec3(0.0))) && pending_count < $pending_limit) pending[pending_count++] = ray;
}
@end

@section bounce
// The light that one ray brings, and in w how much of the pixel it covers.
vec4 bounce(Ray ray)

@section camera
Ray camera(vec2 pixel, float index)

@section follow
// The light of a ray, and of all that it spawns.
vec4 follow(Ray ray) {
    vec4 light = vec4(0.0);
    pending[0] = ray;
    pending_count = 1;
    do light += bounce(pending[--pending_count]);
    while (pending_count > 0);
    return light;
}

@section orbit
// The arm from the target to the eye, turned about the up axis and then raised, short of the pole.
vec3 orbit(vec3 arm, vec3 up, vec2 turn) {
    if (turn == vec2(0.0)) return arm;
    vec3 side = normalize(cross(up, arm) + 1e-9 * up.yzx), back = cross(side, up);
    float rise = clamp(atan(dot(arm, up), dot(arm, back)) + turn.y, -1.57, 1.57);
    return length(arm) * (cos(rise) * (cos(turn.x) * back + sin(turn.x) * side) + sin(rise) * up);
}

@section main
@if shadertoy
void mainImage(out vec4 frag_color, in vec2 pixel) {
@else
void main() {
@if vulkan
    vec2 pixel = vec2(gl_FragCoord.x, u_resolution.y - gl_FragCoord.y);
@else
@if hosted
    vec2 pixel = gl_FragCoord.xy + u_corner;
@else
    vec2 pixel = gl_FragCoord.xy;
@end
@end
@end
    $param_choices
@if renderer
@else
    $view_lines
    target = $target;
@if orbits
@if page
    eye = target + orbit($eye - target, normalize($up), u_orbit.xy) * exp2(u_orbit.z);
@else
@if shadertoy
    vec2 turn = iMouse.xy == vec2(0.0) ? vec2(0.0) : (0.5 - iMouse.xy / iResolution.xy) * vec2(6.0, 2.0);
@else
@if vulkan
    vec2 turn = u_mouse == vec2(0.0) ? u_mouse : (0.5 - u_mouse / u_resolution) * vec2(6.0, -2.0);
@else
    vec2 turn = u_mouse == vec2(0.0) ? u_mouse : (0.5 - u_mouse / u_resolution) * vec2(6.0, 2.0);
@end
@end
    eye = target + orbit($eye - target, normalize($up), turn);
@end
@else
@if page
    eye = target + ($eye - target) * exp2(u_orbit.z);
@else
    eye = $eye;
@end
@end
@end
@if hosted
    frag_color = expose($gather(camera(pixel, u_sample)));
@else
    vec4 sum = vec4(0.0);
    for (int i = 0; i < SAMPLES; i++) sum += expose($gather(camera(pixel, float(i))));
    frag_color = encode(sum / float(SAMPLES), pixel);
@end
}

@section finish
uniform highp sampler2D u_sums;
uniform float u_share;

void main() {
    vec4 mean = u_share * texelFetch(u_sums, ivec2(gl_FragCoord.xy), 0);
    frag_color = encode(mean, gl_FragCoord.xy + u_corner);
}

@section vertex
@if es
#version 300 es
@else
#version 330 core
@end
void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }

@section paste header
// The shapes and materials of $title, compiled by sdfc.
// This is for pasting into a shader in GLSL ES 3.00, GLSL 3.30 or later. Call:
//
//   float ${prefix}scene_distance(vec3 p)
//   float ${prefix}scene_step(vec3 p)
//   ${prefix}Surface ${prefix}scene_surface(vec3 p, vec3 normal)
$fixed_params
@if time

// Assign the time in seconds to this before you call them.
float $time_name = 0.0;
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
