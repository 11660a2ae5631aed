// `using` and the disposable stacks: the order of disposal, and what becomes of exceptions.
const log = [];
const flush = () => print(log.splice(0).join(" "));
const resource = name => ({ [Symbol.dispose]() { log.push(name); } });
const faulty = name => ({ [Symbol.dispose]() { throw name; } });
const slow = name => ({ async [Symbol.asyncDispose]() { await null; log.push(name); } });
const chain = error => error instanceof SuppressedError ? `${error.error} over ${chain(error.suppressed)}` : error;

function work(n) {
  using a = resource(n), nothing = null, b = n % 10 ? undefined : faulty("b");
  if (n % 20 === 0) throw "body";
}
for (let n = 0; n < 25; n++) {
  try { work(n); } catch (error) { log.push(`(${chain(error)})`); }
}
flush();

const stack = new DisposableStack();
stack.use(resource("used"));
stack.adopt("adopted", value => log.push(value));
stack.defer(() => log.push("deferred"));
{
  using moved = stack.move();
  print(stack.disposed, moved.disposed);
}
flush();
try { stack.defer(() => {}); } catch (error) { print(error.name); }
try { using number = 1; } catch (error) { print(error.name); }

async function main() {
  try {
    await using a = slow("a"), b = faulty("b"), nothing = null;
    using c = faulty("c"), d = resource("d");
    throw "body";
  } catch (error) {
    log.push(chain(error));
  }
  flush();
  const stack = new AsyncDisposableStack();
  stack.use(slow("first"));
  stack.defer(() => Promise.reject("rejected"));
  stack.use(faulty("thrown"));
  log.push(await stack.disposeAsync().catch(chain), stack.disposed);
  flush();
}
main().catch(error => print("failed", error));
