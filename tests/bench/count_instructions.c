// A plugin for qemu-user that counts the instructions of sdfc's first frame, on one thread: from
// the call that draws it to the one that opens its file. Debian has no header for QEMU's plugins.
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct qemu_plugin_tb Block;
typedef struct qemu_plugin_insn Instruction;

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*call)(uint64_t, Block *));
void qemu_plugin_register_vcpu_tb_exec_cb(Block *block, void (*call)(unsigned, void *), int flags,
                                          void *context);
void qemu_plugin_register_vcpu_tb_exec_inline(Block *block, int operation, void *sum,
                                              uint64_t term);
size_t qemu_plugin_tb_n_insns(const Block *block);
Instruction *qemu_plugin_tb_get_insn(const Block *block, size_t index);
const char *qemu_plugin_insn_symbol(const Instruction *instruction);
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

int qemu_plugin_version = 1;

static uint64_t count;
static enum { BEFORE, DRAWING, AFTER } stage;

static void start(unsigned cpu, void *context) {
    (void)cpu, (void)context;
    if (stage != BEFORE) return;
    count = 0;
    stage = DRAWING;
}

static void stop(unsigned cpu, void *context) {
    (void)cpu, (void)context;
    if (stage != DRAWING) return;
    fprintf(stderr, "instructions: %" PRIu64 "\n", count);
    stage = AFTER;
}

static void translate(uint64_t id, Block *block) {
    (void)id;
    qemu_plugin_register_vcpu_tb_exec_inline(block, 0, &count, qemu_plugin_tb_n_insns(block));
    const char *function = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(block, 0));
    if (function && strcmp(function, "backend_draw") == 0)
        qemu_plugin_register_vcpu_tb_exec_cb(block, start, 0, NULL);
    if (function && strcmp(function, "output_open") == 0)
        qemu_plugin_register_vcpu_tb_exec_cb(block, stop, 0, NULL);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv) {
    (void)info, (void)argc, (void)argv;
    qemu_plugin_register_vcpu_tb_trans_cb(id, translate);
    return 0;
}
