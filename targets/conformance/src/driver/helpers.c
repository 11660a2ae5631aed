/* The C functions that code under test calls. The C compiler lays out their arguments, so they check a
 * backend's idea of the ABI against the real one. `mir/world.rs` tells the evaluator what each must give.
 */

static word digest(const word *words, size_t count) {
    word hash = 1;
    for (size_t index = 0; index < count; index++) {
        hash = ((hash << 5 | hash >> 59) ^ words[index]) * DIGEST_FACTOR;
    }
    return INT32_TAG | hash >> 32;
}

#define DIGEST(...) digest((word[]){__VA_ARGS__}, sizeof((word[]){__VA_ARGS__}) / sizeof(word))

static word bits_of(double value) {
    word bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static word *words_at(word address) {
    return (word *)(uintptr_t)address;
}

/* Whether the stack is misaligned or the context is wrong, which each function lets spoil its result. The
 * compiler trusts the caller, and so does not align `local` again.
 */
static bool is_miscalled(word *context) {
    max_align_t local;
    volatile uintptr_t address = (uintptr_t)&local;
    return address % _Alignof(max_align_t) != 0 || context != data;
}

/* The routine that led here stored its frame pointer, above which is its return address. */
static word return_address(word *context) {
    return ((uintptr_t *)(uintptr_t)context[EXIT_FRAME])[1];
}

/* Reports the return address one frame further up too, since a call may come by way of a thunk. */
static void note_call(word *context) {
    uintptr_t *caller = *(uintptr_t **)(uintptr_t)context[EXIT_FRAME];
    record(RECORD_CALLED, (word[]){return_address(context), caller[1]}, 2);
}

static double blend(word *context, word a, double x, uint32_t integer, double y, bool flag) {
    return (uint32_t)DIGEST(a, bits_of(x), integer, bits_of(y), flag) / 8.0 + is_miscalled(context);
}

/* Gives a C `bool` with rubbish in the rest of its register. */
static word is_odd(word *context, uint32_t integer) {
    return 0xDEADBEEFCAFEAB00 | ((integer + is_miscalled(context)) & 1);
}

static word mix(word *context, word a, word b) {
    note_call(context);
    return DIGEST(a, b) + is_miscalled(context);
}

static word mix_or_throw(word *context, word a, word b) {
    word mixed = mix(context, a, b);
    return mixed % 16 == 0 ? THROWN : mixed;
}

static word spread(word *context, word callee, word receiver, word extra, word *arguments) {
    return mix_or_throw(context, callee, DIGEST(receiver, extra, (uintptr_t)arguments));
}

static word *take_words(word *context, size_t count) {
    word *cell = words_at(context[CURSOR]);
    context[CURSOR] += count * sizeof(word);
    return cell;
}

/* Leaves so little room that inline allocation soon takes its slow path again. */
static word *refill(word *context, uintptr_t bytes) {
    note_call(context);
    word *cell = take_words(context, bytes / sizeof(word));
    context[LIMIT] = context[CURSOR] + 12 * sizeof(word);
    return cell;
}

/* Flips the flag, so that remembering a cell twice shows. */
static uint8_t *remember(word *context, uint8_t *cell) {
    cell[FLAGS_OFFSET] ^= UNLOGGED + is_miscalled(context);
    return cell;
}

static word *collect(word *context) {
    const word *frame = words_at(context[TOP]);
    size_t count = (size_t)frame[0];
    note_call(context);
    word *cell = take_words(context, 2 + count);
    cell[0] = ELEMENTS_HEADER | count | (word)(2 + count) << WORDS_SHIFT;
    cell[1] = 0;
    memcpy(cell + 2, frame + HEADER_SLOTS + FIRST_ARGUMENT, count * sizeof(word));
    return cell;
}

static word call_other(word *context) {
    const word *frame = words_at(context[TOP]);
    note_call(context);
    return digest(frame + HEADER_SLOTS, FIRST_ARGUMENT + (size_t)frame[0]);
}

/* Reports the exit's return address, and the stack from the routine's save area up to the frame that exits. */
static void bail_out(word *context, const word *saved) {
    const word *frame = *(const word **)(uintptr_t)context[EXIT_FRAME];
    record(RECORD_EXITED, (word[]){return_address(context)}, 1);
    record(RECORD_STACK, saved, (size_t)(frame - saved));
}

static void set_word(size_t index, word value);

static void list_helpers(void) {
    const uintptr_t helpers[] = {HELPERS};
    for (size_t index = 0; index < sizeof helpers / sizeof *helpers; index++) {
        set_word(HELPER_TABLE + index, helpers[index]);
    }
}
