//! What test262 asks of a host for its tests of buffers: `detachArrayBuffer`, and `agent`, whose agents are threads
//! with runtimes of their own. A process has one set of them.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use patas_vm::{Arguments, Object, Result, Source, Value, Vm};

use super::block::Block;
use super::{Buffer, array_buffer};
use crate::bigint::BigInt;
use crate::builtins::support::text;
use crate::error::type_error;
use crate::function::{self, not_a};
use crate::library::{self, Builtin, builtin, link};
use crate::value::{NULL, UNDEFINED, describe};
use crate::{JavaScript, convert, eval, jobs};

/// As much as a main thread usually has.
const STACK_SIZE: usize = 8 << 20;

static AGENT: Builtin = Builtin::object(&[
    builtin("start", 1, start),
    builtin("broadcast", 2, broadcast),
    builtin("receiveBroadcast", 1, receive_broadcast),
    builtin("report", 1, report),
    builtin("getReport", 0, get_report),
    builtin("sleep", 1, sleep),
    builtin("leaving", 0, |_, _| Ok(UNDEFINED)),
    builtin("monotonicNow", 0, |_, _| Ok(Value::number(EPOCH.elapsed().as_secs_f64() * 1000.0))),
]);

pub fn install(vm: &mut Vm, harness: Object) -> Result<()> {
    library::install(vm, harness, &[builtin("detachArrayBuffer", 1, detach), link("agent", &AGENT)])
}

struct Broadcast {
    block: Arc<Block>,
    id: Id,
}

#[derive(Clone)]
enum Id {
    Number(i32),
    Big(num_bigint::BigInt),
}

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
static REPORTS: Mutex<VecDeque<String>> = Mutex::new(VecDeque::new());

thread_local! {
    /// The agents that this thread has started. Sending blocks until one receives.
    static STARTED: RefCell<Vec<SyncSender<Broadcast>>> = const { RefCell::new(Vec::new()) };
    static INBOX: RefCell<Option<Receiver<Broadcast>>> = const { RefCell::new(None) };
}

fn reports() -> MutexGuard<'static, VecDeque<String>> {
    REPORTS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn detach(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let buffer = Buffer::from_value(arguments.get(0)).filter(|it| !it.is_shared());
    buffer.ok_or_else(|| not_a(vm, "ArrayBuffer", &describe(arguments.get(0))))?.detach(vm);
    Ok(NULL)
}

fn start(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let (script, options) = (convert::to_text(vm, arguments.get(0))?, vm.options);
    let new_runtime = options.new_runtime.ok_or_else(|| type_error(vm, "this host does not start agents"))?;
    let ((sender, inbox), (ready, readiness)) = (sync_channel(0), sync_channel(1));
    let agent = move || match new_runtime(&JavaScript, options) {
        Ok(mut vm) => {
            INBOX.set(Some(inbox));
            _ = ready.send(Ok(()));
            if run(&mut vm, script).is_err() {
                let exception = vm.take_exception();
                eprintln!("in an agent: {}", vm.language().report(&mut vm, exception).message);
            }
        }
        Err(why) => _ = ready.send(Err(why)),
    };
    let started = thread::Builder::new().stack_size(STACK_SIZE).spawn(agent).map_err(|why| why.to_string());
    let started = started.and_then(|_| readiness.recv().unwrap_or_else(|why| Err(why.to_string())));
    started.map_err(|why| type_error(vm, format_args!("cannot start an agent: {why}")))?;
    STARTED.with_borrow_mut(|agents| agents.push(sender));
    Ok(UNDEFINED)
}

fn run(vm: &mut Vm, script: String) -> Result<()> {
    eval::run_script(vm, Source::new("<agent>", script))?;
    jobs::run_jobs(vm)?;
    while jobs::run_next_task(vm)? {}
    Ok(())
}

fn broadcast(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let buffer = Buffer::from_value(arguments.get(0)).filter(|it| it.is_shared());
    let block = buffer.ok_or_else(|| not_a(vm, "SharedArrayBuffer", &describe(arguments.get(0))))?.block();
    let id = match BigInt::from_value(arguments.get(1)) {
        Some(big) => Id::Big(big.to_big()),
        None => Id::Number(convert::to_int32(vm, arguments.get(1))?),
    };
    block.was_sent.store(true, Relaxed);
    let message = || Broadcast { block: block.clone(), id: id.clone() };
    STARTED.with_borrow_mut(|agents| agents.retain(|agent| agent.send(message()).is_ok()));
    Ok(UNDEFINED)
}

fn receive_broadcast(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let Some(Broadcast { block, id }) = INBOX.with_borrow(|inbox| inbox.as_ref()?.recv().ok()) else {
        return Ok(UNDEFINED);
    };
    let shape = array_buffer::SHARED_PROTOTYPE.shape(vm);
    let buffer = Buffer::of_block(vm, shape, block).object();
    let id = match id {
        Id::Number(int) => Value::int32(int),
        Id::Big(big) => BigInt::from_big(vm, &big)?.value(),
    };
    function::call(vm, arguments.get(0), UNDEFINED, &[buffer.into(), id])
}

fn report(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let message = convert::to_text(vm, arguments.get(0))?;
    reports().push_back(message);
    Ok(UNDEFINED)
}

fn get_report(vm: &mut Vm, _: Arguments) -> Result<Value> {
    let message = reports().pop_front();
    message.map_or(Ok(NULL), |message| text(vm, &message))
}

fn sleep(vm: &mut Vm, arguments: Arguments) -> Result<Value> {
    let seconds = convert::to_number(vm, arguments.get(0))? / 1000.0;
    thread::sleep(Duration::try_from_secs_f64(seconds).unwrap_or_default());
    Ok(UNDEFINED)
}
