const { log } = console;
log('plain', -0, 1n, null, undefined, Symbol('s'), ["it's", 'a\n\\', '\ud800']);
log('%s|%s|%d|%i|%f|%j|%O|%c|%%|%x|%s', 'a', { a: { b: 1 } }, '0x10', '4.5px', '4.5px', { a: [1] }, 'q', 'css');
log('100%%', '%d');
log({}, [], { a: { b: { c: { d: 1 }, e: [[]], f: {} } } }, { 'a-b': 1, 2: 2, [Symbol('k')]: 3 });
log([1, , , 4, , ], Object.assign([1], { x: 2 }), new Array(4e9));
log(Array.from({ length: 120 }, (_, i) => i * 7));
log('the quick brown fox jumps over the lazy dog and runs far away'.split(' '));
log({ first: 'a'.repeat(30), second: { third: 'b'.repeat(30), fourth: 'c'.repeat(30) } });
const cycle = { list: [] };
cycle.list.push(cycle, cycle.list);
log(cycle);
class Point { #hidden = 0; x = 1 }
class Line extends Point { static count = 0 }
log(new Point(), Point, Line, function named() {}, () => {}, async function later() {});
log(Object.create(null), new (class List extends Array {})(2).fill(0), Math, (function () { return arguments })(1));
log({ get a() { throw 1 }, set b(_) {}, get c() {}, set c(_) {} });
log(new Map([[{ k: 1 }, new Set([1, 'a'])]]), new Map(), new WeakSet());
log(Promise.resolve([1]), new Promise(() => {}), new Date(0), new Date(NaN), /a/gi, Object('s'), Object(-0));
Error.stackTraceLimit = 0;
log([Object.assign(new RangeError('far', { cause: 1 }), { code: 'E' })], new Error('plain'));
console.dir({ a: { b: { c: { d: { e: 1 } } } } }, { depth: null });
console.group('group');
console.count();
log('two\nlines');
console.groupEnd();
console.count();
