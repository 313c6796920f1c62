"""Running exported shaders as a host would, through EGL with no display.

This shares no code with sdfc's own renderer, so it tests what a user is handed.
"""

import ctypes
import functools
from ctypes import POINTER, byref, c_char_p, c_float, c_int, c_uint, c_void_p

import numpy as np

EGL_PLATFORM_SURFACELESS, EGL_OPENGL_API, EGL_NONE = 0x31DD, 0x30A2, 0x3038
EGL_MAJOR_VERSION, EGL_MINOR_VERSION = 0x3098, 0x30FB
TRIANGLES, TEXTURE_2D, FLOAT, RGBA, RGBA32F = 0x4, 0xDE1, 0x1406, 0x1908, 0x8814
LINEAR, MAG_FILTER, MIN_FILTER, TEXTURE0 = 0x2601, 0x2800, 0x2801, 0x84C0
FRAGMENT_SHADER, VERTEX_SHADER, LINK_STATUS = 0x8B30, 0x8B31, 0x8B82
FRAMEBUFFER, RENDERBUFFER, COLOR_ATTACHMENT0 = 0x8D40, 0x8D41, 0x8CE0
UNIFORM_BUFFER, STATIC_DRAW = 0x8A11, 0x88E4

VERTEX_MAIN = """
void main() { gl_Position = vec4(gl_VertexID / 2 * 4 - 1, gl_VertexID % 2 * 4 - 1, 0, 1); }
"""

# What shadertoy.com puts around the code that is pasted into it.
SHADERTOY = """#version 300 es
#define HW_PERFORMANCE 1
precision highp float;
precision highp int;
uniform vec3 iResolution;
uniform float iTime, iTimeDelta, iFrameRate, iSampleRate;
uniform int iFrame;
uniform vec4 iMouse, iDate;
uniform sampler2D iChannel0, iChannel1, iChannel2, iChannel3;
%s
out vec4 outColor;
void main() { mainImage(outColor, gl_FragCoord.xy); }
"""


class Functions:
    """OpenGL's functions by name, for a context that lasts as long as the process."""

    def __init__(self):
        self.egl = egl = ctypes.CDLL("libEGL.so.1")
        for name in "eglGetPlatformDisplay", "eglCreateContext", "eglGetProcAddress":
            getattr(egl, name).restype = c_void_p
        display = c_void_p(egl.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS, None, None))
        assert egl.eglInitialize(display, None, None) and egl.eglBindAPI(EGL_OPENGL_API)
        version = (c_int * 5)(EGL_MAJOR_VERSION, 3, EGL_MINOR_VERSION, 3, EGL_NONE)
        context = c_void_p(egl.eglCreateContext(display, None, None, version))
        assert egl.eglMakeCurrent(display, None, None, context)

    def __getattr__(self, name):
        return ctypes.CFUNCTYPE(c_int)(self.egl.eglGetProcAddress(f"gl{name}".encode()))

    def new(self, kind):
        name = c_uint()
        getattr(self, f"Gen{kind}s")(1, byref(name))
        return name


opengl = functools.cache(Functions)


class Shader:
    """A fragment shader, compiled once. Uniforms keep their values from one draw to the next."""

    def __init__(self, source):
        self.gl = gl = opengl()
        self.program = gl.CreateProgram()
        log = ctypes.create_string_buffer(4000)
        version = source.split("\n", 1)[0]
        for stage, text in (VERTEX_SHADER, version + VERTEX_MAIN), (FRAGMENT_SHADER, source):
            shader = gl.CreateShader(stage)
            gl.ShaderSource(shader, 1, byref(c_char_p(text.encode())), None)
            gl.CompileShader(shader)
            gl.GetShaderInfoLog(shader, len(log), None, log)
            gl.AttachShader(self.program, shader)
        gl.LinkProgram(self.program)
        is_linked = c_int()
        gl.GetProgramiv(self.program, LINK_STATUS, byref(is_linked))
        assert is_linked.value, log.value.decode()

    def set(self, name, value, unit):
        """Sets a uniform to a number, a vector, or a (height, width, 4) picture, bottom row first."""
        gl, value = self.gl, np.ascontiguousarray(value, dtype=np.float32)
        place = gl.GetUniformLocation(self.program, name.encode())
        numbers = value.ctypes.data_as(POINTER(c_float))
        if value.ndim < 3:
            getattr(gl, f"Uniform{value.size}fv")(place, 1, numbers)
            return
        gl.ActiveTexture(TEXTURE0 + unit)
        gl.BindTexture(TEXTURE_2D, gl.new("Texture"))
        for which in MIN_FILTER, MAG_FILTER:
            gl.TexParameteri(TEXTURE_2D, which, LINEAR)
        gl.TexImage2D(TEXTURE_2D, 0, RGBA32F, value.shape[1], len(value), 0, RGBA, FLOAT, numbers)
        gl.Uniform1i(place, unit)

    def values(self, width, height, first_unit=1, **uniforms):
        """What the shader gives, as (height, width, 4) floats with the bottom row first."""
        gl = self.gl
        gl.UseProgram(self.program)
        unit = first_unit
        for name, value in uniforms.items():
            self.set(name, value, unit)
            unit += np.ndim(value) == 3
        target = gl.new("Renderbuffer")
        gl.BindRenderbuffer(RENDERBUFFER, target)
        gl.RenderbufferStorage(RENDERBUFFER, RGBA32F, width, height)
        gl.BindFramebuffer(FRAMEBUFFER, gl.new("Framebuffer"))
        gl.FramebufferRenderbuffer(FRAMEBUFFER, COLOR_ATTACHMENT0, RENDERBUFFER, target)
        gl.BindVertexArray(gl.new("VertexArray"))
        gl.Viewport(0, 0, width, height)
        gl.DrawArrays(TRIANGLES, 0, 3)
        pixels = np.zeros((height, width, 4), dtype=np.float32)
        gl.ReadPixels(0, 0, width, height, RGBA, FLOAT, pixels.ctypes.data_as(c_void_p))
        gl.ActiveTexture(TEXTURE0)
        gl.BindTexture(TEXTURE_2D, 0)  # Or the samplers that the next shader leaves unset read it.
        assert gl.GetError() == 0
        return pixels

    def set_block(self, data):
        """Binds bytes as the uniform block at binding 0."""
        buffer = self.gl.new("Buffer")
        self.gl.BindBufferBase(UNIFORM_BUFFER, 0, buffer)
        self.gl.BufferData(UNIFORM_BUFFER, ctypes.c_ssize_t(len(data)), data, STATIC_DRAW)

    def picture(self, width=160, height=90, **uniforms):
        """The picture, in the form of `support.load_picture`."""
        size = {"u_resolution": (width, height), "iResolution": (width, height, 1)}
        values = self.values(width, height, **size, **uniforms)
        assert np.isfinite(values).all()
        return np.rint(255 * values[::-1, :, :3].clip(0, 1)).astype(np.int32)


def export(sdfc, script, *arguments, target="es300"):
    """A script's shader, as text that a compiler takes as it is."""
    command = sdfc.path_of(script), "-o", "-", "--format", "glsl", "--target", target
    source = sdfc(*command, *arguments).stdout
    return SHADERTOY % source if target == "shadertoy" else source


def evaluate(functions, expression, points):
    """A vec4 expression of `p` at each point, in a shader that starts with `functions`."""
    points = np.asarray(points, dtype=np.float32)
    shader = Shader(
        f"""#version 330 core
        #extension GL_ARB_shading_language_packing : enable
        #extension GL_ARB_gpu_shader5 : enable
        {functions}
        uniform sampler2D test_points;
        out vec4 test_value;
        void main() {{
            vec3 p = texelFetch(test_points, ivec2(gl_FragCoord.xy), 0).xyz;
            test_value = {expression};
        }}"""
    )
    return shader.values(len(points), 1, test_points=np.pad(points, ((0, 0), (0, 1)))[None])[0]


def shader_distances(sdfc, script, points, *arguments, time=0.0):
    """Like `sdfc.probe`, but from the functions of `--emit distance`, run by OpenGL."""
    functions = export(sdfc, script, "--emit", "distance", *arguments)
    set_time = f"scene_time = {float(time)!r}, " if "float scene_time" in functions else ""
    return evaluate(functions, f"({set_time}vec4(scene_distance(p)))", points)[:, 0].astype(float)
