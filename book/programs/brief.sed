# Shortens a listing of MIR: the first function alone, without its margin, resume points and marks for passes.
/^(function|inlined)/d
/^}/,$d
s/^ +(frame[0-9]+)?(@[0-9]+)? */    /
s/(frame[0-9]+)?@[0-9]+ (v[0-9])/\2/g
s/ +relied_on//
s/ +distrusted/  distrusted/
s/ +(exit(<[a-z]+>)?) (at|after) [^;]*/  \1 /
s/ +;/  ;/
s/ +$//
