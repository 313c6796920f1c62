// One thread takes documents from a queue. All diagnostics are published from it, so those of an
// older text can never arrive after those of a newer one.
#include "lsp/checker.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "lsp/features/library_copy.h"
#include "lsp/places.h"
#include "lsp/transport.h"
#include "script/script.h"

enum { MAX_DIAGNOSTICS = 200, GRACE_SECONDS = 2 };

struct Checker {
    FILE *out;
    const Workspace *workspace;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    json_t *waiting; // Documents by URI, the oldest first.
    json_t *running; // NULL while the thread is idle.
    atomic_bool cancel;
    bool is_closing;
};

typedef struct {
    Arena *arena;
    const char *uri;
    Source source;
    PositionCache cache;
} Report;

static bool is_in_document(const Report *report, Span span) {
    return span.source && !strcmp(span.source->path, report->source.path);
}

static void relate(Report *report, json_t *related, Span span, const char *message) {
    if (!span.source || span.source->is_library) return;
    const char *uri =
        is_in_document(report, span) ? report->uri : places_uri(report->arena, span.source->path);
    json_array_append_new(related, json_pack("{s{ss so} so}", "location", "uri", uri, "range",
                                             places_range(&(PositionCache){0}, span), "message",
                                             transport_string(message)));
}

// A mistake in an imported file is shown where this document leads to it.
static Span place_in_document(const Report *report, const Diagnostic *diagnostic) {
    if (is_in_document(report, diagnostic->span)) return diagnostic->span;
    LIST_EACH (note, &diagnostic->notes)
        if (is_in_document(report, note->span)) return note->span;
    return (Span){&report->source};
}

static json_t *convert(Report *report, const Diagnostic *diagnostic) {
    const char *message = diagnostic->message;
    json_t *related = json_array();
    Span span = diagnostic->span;
    if (span.source && !is_in_document(report, span)) {
        relate(report, related, span, message);
        message = arena_format(report->arena, "%s:%d: %s", span.source->path,
                               source_position(span.source, span.start).line, message);
    }
    LIST_EACH (note, &diagnostic->notes) {
        if (!note->span.source)
            message = arena_format(report->arena, "%s\n%s", message, note->message);
        relate(report, related, note->span, note->message);
    }
    return json_pack("{so si ss so so}", "range",
                     places_range(&report->cache, place_in_document(report, diagnostic)),
                     "severity", diagnostic->severity == SEVERITY_ERROR ? 1 : 2, "source", "sdfc",
                     "message", transport_string(message), "relatedInformation", related);
}

static void diagnose(Checker *checker, Report *report, const json_t *text, json_t *list) {
    Script *script = script_compile(&(ScriptOptions){
        .path = report->source.path,
        .text = json_string_value(text),
        .text_size = json_string_length(text),
        .import_folders = checker->workspace->import_folders,
        .import_folder_count = checker->workspace->import_folder_count,
        .cancel = &checker->cancel,
    });
    LIST_EACH (diagnostic, &script->diagnostics.list)
        if (json_array_size(list) < MAX_DIAGNOSTICS)
            json_array_append_new(list, convert(report, diagnostic));
    script_free(script);
}

static void check(Checker *checker, const json_t *document) {
    Report report = {arena_new(), json_text(document, "uri")};
    report.source = (Source){places_path(report.arena, report.uri), ""};
    const json_t *text = json_object_get(document, "text");
    json_t *list = json_array();
    if (text && !library_copy_is_at(report.source.path)) diagnose(checker, &report, text, list);
    if (!checker->cancel)
        transport_write(checker->out,
                        json_pack("{ss s{ss sO* sO}}", "method", "textDocument/publishDiagnostics",
                                  "params", "uri", report.uri, "version",
                                  json_object_get(document, "version"), "diagnostics", list));
    json_decref(list);
    arena_free(report.arena);
}

static void check_oldest(Checker *checker) {
    checker->running = json_incref(json_object_iter_value(json_object_iter(checker->waiting)));
    json_object_del(checker->waiting, json_text(checker->running, "uri"));
    checker->cancel = false;
    pthread_mutex_unlock(&checker->mutex);
    check(checker, checker->running);
    pthread_mutex_lock(&checker->mutex);
    json_decref(checker->running);
    checker->running = NULL;
    pthread_cond_broadcast(&checker->changed);
}

static void *work(void *context) {
    Checker *checker = context;
    pthread_mutex_lock(&checker->mutex);
    while (!checker->is_closing) {
        if (json_object_size(checker->waiting))
            check_oldest(checker);
        else
            pthread_cond_wait(&checker->changed, &checker->mutex);
    }
    pthread_mutex_unlock(&checker->mutex);
    return NULL;
}

Checker *checker_new(FILE *out, const Workspace *workspace) {
    Checker *checker = memory_resize(NULL, sizeof *checker);
    *checker = (Checker){out, workspace, .mutex = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER, .waiting = json_object()};
    if (pthread_create(&checker->thread, NULL, work, checker) == 0) return checker;
    json_decref(checker->waiting);
    free(checker);
    return NULL;
}

void checker_submit(Checker *checker, const json_t *document) {
    const char *uri = json_text(document, "uri");
    json_t *copy = json_deep_copy(document);
    pthread_mutex_lock(&checker->mutex);
    json_object_set_new(checker->waiting, uri, copy);
    if (checker->running && !strcmp(json_text(checker->running, "uri"), uri))
        checker->cancel = true;
    pthread_cond_broadcast(&checker->changed);
    pthread_mutex_unlock(&checker->mutex);
}

void checker_free(Checker *checker) {
    if (!checker) return;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += GRACE_SECONDS;
    pthread_mutex_lock(&checker->mutex);
    while (checker->running || json_object_size(checker->waiting))
        if (pthread_cond_timedwait(&checker->changed, &checker->mutex, &deadline)) break;
    checker->is_closing = true;
    checker->cancel = true;
    pthread_cond_broadcast(&checker->changed);
    pthread_mutex_unlock(&checker->mutex);
    pthread_join(checker->thread, NULL);
    json_decref(checker->waiting);
    free(checker);
}
