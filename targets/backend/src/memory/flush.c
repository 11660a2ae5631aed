// The support library's `__clear_cache` would not do: on RISC-V it is empty, and the built-in calls another.
void patas_flush_instructions(char *start, char *end) {
    __builtin___clear_cache(start, end);
}
