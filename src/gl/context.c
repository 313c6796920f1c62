// Mesa offers a display with no window system behind it, on the GPU if there is one and on llvmpipe
// otherwise. Other drivers offer their GPU as a device. libepoxy ends the program when it is asked
// for a function that no library has, so each step checks first.
#include "gl/context.h"

#include <dlfcn.h>
#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"

struct GlContext {
    EGLDisplay display;
    EGLContext context;
};

static bool has_client_extension(const char *name) {
    return epoxy_has_egl_extension(EGL_NO_DISPLAY, name);
}

static EGLDisplay surfaceless_display(void) {
    if (!has_client_extension("EGL_MESA_platform_surfaceless")) return EGL_NO_DISPLAY;
    return eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
}

static EGLDisplay device_display(void) {
    EGLDeviceEXT device = NULL;
    EGLint count = 0;
    if (has_client_extension("EGL_EXT_platform_device")) eglQueryDevicesEXT(1, &device, &count);
    if (count == 0) return EGL_NO_DISPLAY;
    return eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
}

static GlContext *open_context(EGLDisplay display) {
    static const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 3,
                                     EGL_NONE};
    if (!display || !eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) return NULL;
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!context) return NULL;
    if (!eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) {
        eglDestroyContext(display, context);
        return NULL;
    }
    GlContext *opened = memory_resize(NULL, sizeof *opened);
    *opened = (GlContext){display, context};
    return opened;
}

// libepoxy takes OpenGL's functions from one of these. It stays loaded, as libepoxy would leave it.
static bool has_opengl_library(void) {
    return dlopen("libGL.so.1", RTLD_LAZY) || dlopen("libOpenGL.so.0", RTLD_LAZY);
}

GlContext *gl_context_new(const char **problem) {
    if (!epoxy_has_egl()) {
        *problem = "the EGL library is not installed";
        return NULL;
    }
    if (!has_opengl_library()) {
        *problem = "the OpenGL library (libOpenGL or libGL) is not installed";
        return NULL;
    }
    GlContext *context = open_context(surfaceless_display());
    if (!context) context = open_context(device_display());
    if (!context) *problem = "EGL has no driver for OpenGL 3.3";
    return context;
}

// The display stays open, since every context of the process shares it.
void gl_context_free(GlContext *context) {
    if (!context) return;
    eglMakeCurrent(context->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(context->display, context->context);
    eglReleaseThread();
    free(context);
}

const char *gl_driver_name(void) {
    const char *name = (const char *)glGetString(GL_RENDERER);
    return name ? name : "an unknown driver";
}

bool gl_driver_is_hardware(void) {
    static const char *const software[] = {"llvmpipe", "softpipe", "SwiftShader", "Software",
                                           "Basic Render"};
    for (int i = 0; i < COUNT_OF(software); i++)
        if (strstr(gl_driver_name(), software[i])) return false;
    return true;
}
