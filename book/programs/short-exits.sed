# Shortens a listing of LIR: each exit keeps its reason and loses its values.
/^        /d
s/ +(exit<[a-z_]+>).*/  \1/
