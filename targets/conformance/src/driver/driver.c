/* Runs machine code for the conformance kit, on the machine under test.
 *
 * It reads commands from standard input and writes records to standard output, all in 64-bit words. It knows
 * no instruction set, so it can report on a backend that does nothing but return. `mod.rs` defines every name
 * in capitals that is not the system's.
 */

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

typedef uint64_t word;

/* What code works on. Its address is the one argument of every case, and so becomes the context. */
static word *data;
/* What `data` held before the call. */
static word before[DATA_WORDS];

/* Not stdio's, since a signal handler must be able to flush it. */
static word output[8192];
static size_t output_words;
static volatile sig_atomic_t is_running, has_progressed;

static void flush(void) {
    const char *rest = (const char *)output, *end = (const char *)(output + output_words);
    while (rest < end) {
        ssize_t written = write(STDOUT_FILENO, rest, (size_t)(end - rest));
        if (written < 0) _exit(1);
        rest += written;
    }
    output_words = 0;
}

static void put(word value) {
    if (output_words == sizeof output / sizeof *output) flush();
    output[output_words++] = value;
}

static void record(word kind, const word *words, size_t count) {
    put(kind);
    put(count);
    for (size_t index = 0; index < count; index++) put(words[index]);
}

static void fail(const char *what) {
    perror(what);
    exit(1);
}

#include "helpers.c"

static void stop(int signal) {
    word number = (word)signal;
    record(signal == SIGPROF ? RECORD_HUNG : RECORD_CRASHED, &number, 1);
    flush();
    const char *name = signal == SIGSEGV ? "SIGSEGV" : signal == SIGILL ? "SIGILL" : signal == SIGBUS ? "SIGBUS"
                     : signal == SIGTRAP ? "SIGTRAP" : signal == SIGFPE ? "SIGFPE" : "a signal";
    _exit(write(STDERR_FILENO, name, strlen(name)) < 0);
}

/* The timer counts processor time, so a busy machine does not make a case look hung. */
static void tick(int signal) {
    if (is_running && !has_progressed) stop(signal);
    has_progressed = false;
}

static void handle(int signal, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART};
    sigfillset(&action.sa_mask);
    if (sigaction(signal, &action, NULL) != 0) fail("sigaction");
}

static void watch_for_faults(void) {
    /* The case may have spoiled the stack pointer. */
    static char stack[1 << 17];
    if (sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) != 0) fail("sigaltstack");
    const int faults[] = {SIGSEGV, SIGILL, SIGBUS, SIGTRAP, SIGFPE, SIGABRT, SIGSYS};
    for (size_t index = 0; index < sizeof faults / sizeof *faults; index++) handle(faults[index], stop);
    handle(SIGPROF, tick);
    struct timeval patience = {PATIENCE_MILLISECONDS / 1000, PATIENCE_MILLISECONDS % 1000 * 1000};
    if (setitimer(ITIMER_PROF, &(struct itimerval){patience, patience}, NULL) != 0) fail("setitimer");
}

static word next(void) {
    word value;
    if (fread(&value, sizeof value, 1, stdin) != 1) fail("reading a command");
    return value;
}

static char *map(word address, size_t bytes) {
    void *wanted = (void *)(uintptr_t)address;
    if (mmap(wanted, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != wanted) {
        fail("mapping the kit's fixed addresses");
    }
    return wanted;
}

static void load_code(void) {
    word address = next();
    size_t bytes = (size_t)next();
    char *code = map(address, bytes);
    if (fread(code, 1, bytes, stdin) != bytes) fail("reading code");
    __builtin___clear_cache(code, code + bytes);
    if (mprotect(code, bytes, PROT_READ | PROT_EXEC) != 0) fail("mprotect");
}

static void set_word(size_t index, word value) {
    data[index] = before[index] = value;
}

/* Reports the result and each word that changed, and then puts those words back. */
static void call_code(void) {
    word (*code)(word *) = (word(*)(word *))(uintptr_t)next();
    size_t watched = (size_t)next();
    has_progressed = is_running = true;
    word result = code(data);
    is_running = false;
    for (size_t index = 0; index < watched; index++) {
        if (data[index] != before[index]) {
            record(RECORD_CHANGED, (word[]){index, data[index]}, 2);
            data[index] = before[index];
        }
    }
    record(RECORD_RETURNED, &result, 1);
}

int main(void) {
    data = (word *)map(DATA_ADDRESS, sizeof before);
    list_helpers();
    watch_for_faults();
    for (word command; (command = next()) != COMMAND_END;) {
        if (command == COMMAND_LOAD) {
            load_code();
        } else if (command == COMMAND_SET) {
            size_t index = (size_t)next();
            set_word(index, next());
        } else {
            call_code();
        }
    }
    flush();
    return 0;
}
