// A library is never closed. A table is only written once, since other threads may be calling it.
#include "base/system/dynamic.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

static const char *fill_table(const char *file, const char *names, void **table) {
    void *library = dlopen(file, RTLD_LAZY);
    if (!library) return dlerror();
    for (; *names; names += strlen(names) + 1, table++)
        if (!*table && !(*table = dlsym(library, names))) return dlerror();
    return NULL;
}

const char *dynamic_load(const char *file, const char *names, void *table) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const char *problem = fill_table(file, names, table);
    pthread_mutex_unlock(&lock);
    return problem;
}
