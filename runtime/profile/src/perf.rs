//! Tells Linux's `perf` what generated code is called.
//!
//! `perf report` reads the map file by itself. `perf inject --jit` reads the jitdump, which also has the code, its
//! source lines, and the time of its making, so that code which takes the place of other code is told from it.
//! The formats are those of `tools/perf/Documentation` in the kernel's source.

use std::cell::RefCell;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Mutex;
use std::time::Duration;

use patas_layout::Address;
use patas_vm::{Code, Needs, Observer, SharedCode, Vm};

#[derive(Clone, Copy)]
enum RecordType {
    CodeLoad = 0,
    DebugInfo = 2,
    UnwindingInfo = 4,
}

/// An `.eh_frame_hdr` that lists nothing: its version, three encodings, and zeroes. Unwinders then follow frame pointers.
const EMPTY_UNWINDING_HEADER: [u8; 20] =
    [1, 0x1b, 0x03, 0x3b, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/// The files go by the process, so its runtimes share them.
static FILES: Mutex<Option<Files>> = Mutex::new(None);

struct Files {
    map: File,
    dump: File,
    loads: u64,
}

/// Writes `/tmp/perf-PID.map` and a `jit-PID.dump`, as code is made. They stay for `perf` to read.
pub struct PerfLog {
    /// The first error in writing, after which nothing more is written.
    error: RefCell<Option<io::Error>>,
}

pub(crate) fn read_clock(clock: libc::clockid_t) -> Duration {
    // SAFETY: all zeroes is a valid time, and the pointer is to a local.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(clock, &mut time);
        time
    };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn timestamp() -> [u8; 8] {
    (read_clock(libc::CLOCK_MONOTONIC).as_nanos() as u64).to_ne_bytes()
}

/// Others can write in `/tmp`, so this follows no link that they may have left there.
fn create(path: PathBuf) -> io::Result<File> {
    _ = std::fs::remove_file(&path);
    let file = OpenOptions::new().read(true).write(true).create_new(true).mode(0o600).open(&path);
    file.map_err(|why| io::Error::new(why.kind(), format!("{}: {why}", path.display())))
}

/// Up to the end of a line, since that ends a name in either format.
fn one_line(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Files {
    fn create(folder: &Path) -> io::Result<Self> {
        let pid = std::process::id();
        let map = create(format!("/tmp/perf-{pid}.map").into())?;
        let mut dump = create(folder.join(format!("jit-{pid}.dump")))?;
        // The machine's number is the last field of these in any ELF file.
        let mut elf = [0; 20];
        File::open("/proc/self/exe")?.read_exact(&mut elf)?;
        let (magic, version, header_bytes, machine) =
            (0x4A69_5444, 1, 40, u16::from_ne_bytes([elf[18], elf[19]]));
        let words = [magic, version, header_bytes, machine.into(), 0, pid].map(u32::to_ne_bytes);
        dump.write_all(&[words.as_flattened(), &timestamp(), &0u64.to_ne_bytes()].concat())?;

        // `perf record` learns of the file by seeing it mapped as code.
        let access = libc::PROT_READ | libc::PROT_EXEC;
        // SAFETY: the kernel chooses the place, and nothing reads the mapping.
        let marker =
            unsafe { libc::mmap(std::ptr::null_mut(), 1, access, libc::MAP_PRIVATE, dump.as_raw_fd(), 0) };
        if marker == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { map, dump, loads: 0 })
    }

    fn record(&mut self, ty: RecordType, parts: &[&[u8]]) -> io::Result<()> {
        const HEADER_BYTES: usize = 16;
        let body = parts.concat();
        let bytes = (HEADER_BYTES + body.len()).next_multiple_of(if matches!(ty, RecordType::CodeLoad) {
            1
        } else {
            8
        });
        let mut record =
            [[ty as u32, bytes as u32].map(u32::to_ne_bytes).as_flattened(), &timestamp(), &body].concat();
        record.resize(bytes, 0);
        self.dump.write_all(&record)
    }

    fn add(&mut self, name: &str, address: Address, bytes: &[u8], lines: &[Vec<u8>]) -> io::Result<()> {
        let (name, size) = (one_line(name), bytes.len() as u64);
        self.map.write_all(format!("{address:x} {size:x} {name}\n").as_bytes())?;
        if !lines.is_empty() {
            let head = [address, lines.len() as u64].map(u64::to_ne_bytes);
            self.record(RecordType::DebugInfo, &[head.as_flattened(), &lines.concat()])?;
        }
        let header_bytes = EMPTY_UNWINDING_HEADER.len() as u64;
        let sizes = [header_bytes, header_bytes, 0].map(u64::to_ne_bytes);
        self.record(RecordType::UnwindingInfo, &[sizes.as_flattened(), &EMPTY_UNWINDING_HEADER])?;

        self.loads += 1;
        // SAFETY: it only asks.
        let ids = [std::process::id(), unsafe { libc::gettid() } as u32].map(u32::to_ne_bytes);
        let fields = [address, address, size, self.loads].map(u64::to_ne_bytes);
        self.record(
            RecordType::CodeLoad,
            &[ids.as_flattened(), fields.as_flattened(), name.as_bytes(), &[0], bytes],
        )
    }
}

impl PerfLog {
    /// Logs this runtime's code from now on, and what it has already. The first runtime of the process to do so puts
    /// the jitdump in `folder`, where `perf inject` will also write a file for each piece of code.
    pub fn start(vm: &mut Vm, folder: &Path) -> io::Result<Rc<Self>> {
        vm.bridge().map_or(Ok(()), |bridge| bridge.make_memory_anonymous())?;
        let mut files = FILES.lock().expect("no writer panics");
        if files.is_none() {
            *files = Some(Files::create(folder)?);
        }
        drop(files);
        let log = Rc::new(Self { error: RefCell::new(None) });
        vm.observe(log.clone());
        Ok(log)
    }

    /// Says whether all has been written since this was last asked.
    pub fn check(&self) -> io::Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    fn add(&self, name: &str, address: Address, bytes: &[u8], lines: &[Vec<u8>]) {
        let mut error = self.error.borrow_mut();
        if let Some(files) = FILES.lock().expect("no writer panics").as_mut().filter(|_| error.is_none()) {
            *error = files.add(name, address, bytes, lines).err();
        }
    }
}

impl Observer for PerfLog {
    fn needs(&self) -> Needs {
        Needs::PLACES
    }

    fn code_made(&self, vm: &Vm, code: Code) {
        let entry = |(address, function, position): (Address, patas_vm::Function, _)| {
            let source = &function.script()?.source;
            let place = <[_; 2]>::from(source.line_and_column(position)).map(|it| (it as u32).to_ne_bytes());
            let address = address.to_ne_bytes();
            Some([&address, place.as_flattened(), one_line(&source.name).as_bytes(), &[0]].concat())
        };
        let start = (code.range.start, code.function, code.function.declaration.source.start);
        let lines: Vec<_> = [start].into_iter().chain(code.spans()).filter_map(entry).collect();
        let name = format!("{}:{}", vm.tier(code.tier).name(), code.function.location());
        self.add(&name, code.range.start, &code.bytes(), &lines);
    }

    fn shared_code_made(&self, _: &Vm, code: &SharedCode) {
        self.add(&format!("{}:{}", code.sort, code.name), code.address, &code.bytes, &[]);
    }
}
