// Assimp reads the formats but for 3MF. A damaged file can crash it, hang it or make it take all
// memory, and the window and the language server must outlive that. So it runs in a forked copy of
// this process, which sends the faces back through a pipe.
#include "io/model/model.h"

#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/list.h"
#include "base/system/dynamic.h"
#include "io/model/headers.h"
#include "io/model/read_3mf.h"

#define USED_FUNCTIONS(X) X(aiImportFileFromMemory) X(aiGetErrorString)
DYNAMIC_LIBRARY(assimp, ASSIMP_LIBRARY, USED_FUNCTIONS)

#define DAMAGED "it is damaged, or cut short"
#define FARTHEST 1e12F

// What the reader may take: a base, and more for each megabyte of the file.
enum { BASE_SECONDS = 5, SECONDS_PER_MEGABYTE = 2, BASE_MEGABYTES = 512, MAX_EXPANSION = 200 };

typedef struct {
    const char *extension;
    bool is_z_up;
    const char *(*check)(Arena *arena, ModelFile *file);
} Format;

static const Format formats[] = {
    {"stl", true, stl_check},  {"3mf", true, NULL},  {"obj", false, obj_check},
    {"ply", false, ply_check}, {"glb", false, NULL},
};

typedef struct {
    int count;
    char problem[200];
} Reply;

static const Format *format_of(const char *path) {
    const char *dot = strrchr(path, '.');
    for (int i = 0; dot && i < COUNT_OF(formats); i++)
        if (strcasecmp(dot + 1, formats[i].extension) == 0) return &formats[i];
    return NULL;
}

bool model_has_extension(const char *path) {
    return format_of(path) != NULL;
}

static void limit_resources(size_t file_size) {
    rlim_t megabytes = file_size >> 20, seconds = BASE_SECONDS + SECONDS_PER_MEGABYTE * megabytes;
    setrlimit(RLIMIT_CPU, &(struct rlimit){seconds, seconds});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    char pages[64] = "";
    FILE *usage = fopen("/proc/self/statm", "re");
    if (!usage || !fgets(pages, sizeof pages, usage)) return;
    rlim_t bytes = strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) +
                   ((BASE_MEGABYTES + MAX_EXPANSION * megabytes) << 20);
    setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
}

static void send_faces(const struct aiMesh *mesh, FILE *out) {
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        if (mesh->mFaces[i].mNumIndices != 3) continue;
        Face face;
        for (int k = 0; k < 3; k++) {
            const struct aiVector3D *point = &mesh->mVertices[mesh->mFaces[i].mIndices[k]];
            face.corners[k] = (Vec){point->x, point->y, point->z};
        }
        fwrite(&face, sizeof face, 1, out);
    }
}

static _Noreturn void run_reader(const ModelFile *file, const Format *format, int pipe_end) {
    FILE *out = fdopen(pipe_end, "w");
    close(STDERR_FILENO);
    limit_resources(file->size);
    unsigned steps =
        aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_PreTransformVertices;
    const struct aiScene *scene =
        assimp.aiImportFileFromMemory(file->bytes, (unsigned)file->size, steps, format->extension);
    Reply reply = {0};
    if (!scene) snprintf(reply.problem, sizeof reply.problem, "%s", assimp.aiGetErrorString());
    for (unsigned i = 0; scene && i < scene->mNumMeshes; i++)
        for (unsigned k = 0; k < scene->mMeshes[i]->mNumFaces; k++)
            reply.count += scene->mMeshes[i]->mFaces[k].mNumIndices == 3;
    fwrite(&reply, sizeof reply, 1, out);
    for (unsigned i = 0; scene && i < scene->mNumMeshes; i++) send_faces(scene->mMeshes[i], out);
    _exit(fflush(out) != 0);
}

static const char *check_count(Arena *arena, int count) {
    if (count <= 0) return "it holds no triangles";
    if (count <= POLYHEDRON_MAX_FACES) return NULL;
    return arena_format(arena, "it has more than %d triangles", POLYHEDRON_MAX_FACES);
}

static const char *receive_faces(Arena *arena, FILE *in, Faces *faces) {
    Reply reply;
    if (fread(&reply, sizeof reply, 1, in) != 1) return DAMAGED;
    // Assimp has its own name for a file in memory, which would mean nothing to the user.
    if (*reply.problem && strstr(reply.problem, "$$$")) return DAMAGED;
    if (*reply.problem)
        return arena_format(arena, DAMAGED "\n%.*s", (int)strcspn(reply.problem, "\r\n"),
                            reply.problem);
    const char *problem = check_count(arena, reply.count);
    if (problem) return problem;
    *faces = (Faces){arena_take(arena, reply.count * sizeof(Face)), reply.count};
    return fread(faces->items, sizeof(Face), reply.count, in) == (size_t)reply.count ? NULL
                                                                                     : DAMAGED;
}

static const char *read_apart(Arena *arena, const ModelFile *file, const Format *format,
                              Faces *faces) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return strerror(errno);
    pid_t reader = fork();
    if (reader == 0) run_reader(file, format, ends[1]);
    const char *problem = reader < 0 ? strerror(errno) : NULL;
    close(ends[1]);
    FILE *in = fdopen(ends[0], "r");
    if (!problem) problem = receive_faces(arena, in, faces);
    fclose(in);
    if (reader < 0) return problem;
    kill(reader, SIGKILL);
    while (waitpid(reader, NULL, 0) < 0 && errno == EINTR) continue;
    return problem;
}

static const char *place_faces(Faces faces, bool is_z_up) {
    LIST_EACH (face, &faces)
        for (Vec *p = face->corners; p < face->corners + 3; p++) {
            *p = is_z_up ? (Vec){(*p)[0], (*p)[2], 0 - (*p)[1]} : *p;
            if (!(vec_wide_length(*p) < FARTHEST))
                return "a corner is not a number, or lies further than 1e12 from the origin";
        }
    return NULL;
}

const char *model_decode(Arena *arena, const char *path, const char *bytes, size_t size,
                         Faces *faces) {
    const Format *format = format_of(path);
    if (!format) return "its name must end in .stl, .obj, .ply, .3mf or .glb";
    if (size == 0) return "it is empty";
    if (strcmp(format->extension, "3mf") == 0)
        return threemf_decode(arena, bytes, size, faces) ?: check_count(arena, faces->count) ?: place_faces(*faces, format->is_z_up);
    ModelFile file = {bytes, size};
    const char *problem = format->check ? format->check(arena, &file) : NULL;
    if (!problem) problem = assimp_load();
    if (!problem) problem = read_apart(arena, &file, format, faces);
    if (!problem && faces->count < file.least_faces) problem = DAMAGED;
    return problem ?: place_faces(*faces, format->is_z_up);
}
