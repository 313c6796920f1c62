// A libFuzzer target for the scanner, the parser and the evaluator: any bytes as a script must give
// either a scene or an error, and diagnostics that can be printed.
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

#include "fuzz.h"
#include "script/script.h"

// Endless scripts are easy to stumble on, and the evaluator's own budget takes seconds to run out.
enum { PATIENCE_MICROSECONDS = 200000 };

static atomic_bool is_out_of_time;

static void run_out_of_time(int signal_number __attribute__((unused))) {
    is_out_of_time = true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    signal(SIGVTALRM, run_out_of_time);
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = PATIENCE_MICROSECONDS}, NULL);
    is_out_of_time = false;

    FILE *nowhere = fuzz_nowhere();
    Script *script = script_compile(&(ScriptOptions){
        .path = "fuzz.sdf",
        .text = (const char *)data,
        .text_size = size,
        .print_to = nowhere,
        .ast_to = nowhere,
        .cancel = &is_out_of_time,
    });
    if (!is_out_of_time && !script->scene != (script->diagnostics.error_count > 0)) abort();
    diagnostics_print(&script->diagnostics, nowhere, true);
    script_free(script);
    fclose(nowhere);
    return 0;
}
