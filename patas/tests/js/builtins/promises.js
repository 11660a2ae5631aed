// The order of jobs, for every way of resolving a promise, and the combinators.
const log = [];
const note = text => value => void log.push(value === undefined ? text : `${text}=${JSON.stringify(value)}`);
const flush = () => print(log.splice(0).join(" "));
async function tick(count) {
  for (let i = 0; i < count; i++) {
    await null;
    log.push(i);
  }
}
async function double(n) { return 2 * await n; }

async function main() {
  class Sub extends Promise {}
  const thenable = { then(resolve, reject) { resolve("first"); reject("second"); throw "third"; } };
  (async () => 1)().then(note("value"));
  (async () => Promise.resolve(2))().then(note("promise"));
  (async () => await Sub.resolve(3))().then(note("subclass"));
  Promise.resolve(thenable).then(note("thenable"));
  Promise.reject(4).finally(note("finally")).catch(note("caught"));
  await tick(6);
  flush();

  const { promise, resolve } = Promise.withResolvers();
  for (const name of ["a", "b", "c"]) promise.catch(() => log.push(name));
  resolve(promise);
  print(await promise.catch(error => error.name), log.join());
  print(Sub.resolve(Promise.resolve()).then() instanceof Sub);

  const jobs = [];
  for (let i = 0; i < 40; i++) jobs.push(double(i % 2 ? i : Promise.resolve(i)));
  print((await Promise.all(jobs)).reduce((sum, n) => sum + n));
  print(JSON.stringify(await Promise.allSettled([1, Promise.reject(2)])));
  print(await Promise.race([new Promise(() => {}), double(4)]), await Promise.any([Promise.reject(1), 2]));
  const error = await Promise.any([Promise.reject(1), Promise.reject(2)]).catch(error => error);
  print(error instanceof AggregateError, error.errors.join(), Error.isError(error), Error.isError(Error.prototype));
  print(await Promise.try((a, b) => { throw a + b; }, 1, 2).catch(String));
  print((await Array.fromAsync({ length: 2, 0: double(1), 1: 5 }, double)).join());
}
main().catch(error => print("failed", error));
