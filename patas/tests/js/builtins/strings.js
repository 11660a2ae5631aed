function t(action) { try { return action(); } catch (error) { return error.name; } }
function show() { print([].map.call(arguments, function (it) { return JSON.stringify(typeof it == "function" ? t(it) : it); }).join(" ")); }

var text = "one two one";
show(text.indexOf("one", 1), text.lastIndexOf("one", 7), text.lastIndexOf("", 99), text.indexOf("", 99), text.indexOf("\u0100"), "\u0100 two".indexOf("two"));
// These bytes match across the boundary of two units.
show("\u0102\u0304".indexOf("\u0401"), "\u0102\u0304\u0401".indexOf("\u0401"), "\u0401\u0102\u0304".lastIndexOf("\u0401"));
show(text.slice(-3), text.slice(5, 2), text.substring(5, 2), text.substring(NaN, Infinity), text.substr(-7, 3), text.substr(4), text.substr(4, -1));
show("\ufeff\u2028 a b\xa0\n".trim(), "  ".trim(), "a".concat(1, null), String.fromCharCode(104, 0x10069), "a".localeCompare("b"), () => "".trim.call(null));
show("Stra\xdfe \xff".toUpperCase(), "\u039f\u03a3 \u03a3\u039f".toLowerCase(), "A\ud800B".toLowerCase(), "\u0130".toLowerCase().length);
show(text.split(" "), text.split("one"), text.split("", 2), text.split(), text.split(" ", 0), "".split(""), "".split("x"));
show(text.replace("two", "[$`|$&|$'|$$|$1|$]"), text.replace("", "x"), text.replace("two", function (match, at, all) { return at + all; }));

show(encodeURI("http://a/b c?d=\xe9#\ud83d\ude00"), encodeURIComponent("a/b&c"), decodeURI("%2f%41%C3%A9"), decodeURIComponent("%2f%F0%9F%98%80"));
["%", "%4", "%C3", "%C0%80", "%ED%A0%80", "%80", "%F8%80%80%80%80", "%E2%82x"].forEach(function (bad) { show(() => decodeURIComponent(bad)); });
show(() => encodeURI("\ud800"), escape("a b\xe9\u0100+"), unescape("%u0100%41%u01%4"));
