// Generators of both kinds, resumed by each signal in each state.
const show = value => print(JSON.stringify(value));
function* count(limit) {
  try {
    for (let i = 0; i < limit; i++) limit += (yield i) ?? 0;
  } catch (error) {
    yield `caught ${error}`;
  } finally {
    if (limit < 0) yield "late";
  }
  return "end";
}
function* walk(depth) {
  if (depth === 0) return yield 1;
  yield* walk(depth - 1);
  yield* walk(depth - 1);
}
let total = 0;
for (let i = 0; i < 25; i++) for (const n of count(i)) total += n;
print(total, [...walk(5)].length);
let it = count(1);
show([it.next(), it.next(1), it.throw("x"), it.next(), it.next(), it.return(7)]);
it = count(1);
show([it.return(3), it.next()]);
it = (function* () { it.next(); })();
try { it.next(); } catch (error) { show([error.name, it.next()]); }
const GeneratorFunction = count.constructor;
show([GeneratorFunction.name, ...GeneratorFunction("a", "yield a; yield a + 1")(5)]);

async function* slow(limit) {
  try {
    for (let i = 0; i < limit; i++) yield Promise.resolve(i);
    yield* [Promise.resolve("sync")];
  } finally {
    await null;
  }
}
async function main() {
  let seen = 0;
  for (let i = 0; i < 25; i++) for await (const _ of slow(i % 4)) seen++;
  print(seen);
  const queued = slow(3);
  const requests = [queued.next(), queued.next(), queued.return(Promise.resolve(9)), queued.throw("t"), queued.next()];
  show(await Promise.allSettled(requests));
  show(await slow(1).return(Promise.reject("early")).catch(String));
  function* rejects() {
    try { yield Promise.reject("bad"); } finally { print("closed"); }
  }
  try { for await (const _ of rejects()); } catch (error) { print(error); }
  show(await Array.fromAsync(slow(2), (value, index) => value + index));
}
main().catch(error => print("failed", error));
