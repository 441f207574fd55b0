//! Runs a kernel's tasks on threads, reports progress and stops on request.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, RecvTimeoutError, TryRecvError, channel};
use std::sync::{Mutex, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use fearless_simd::Level;
use rayon::{ThreadPool, ThreadPoolBuilder, Yield};

use crate::runtime::error::{Error, Result, ensure};
use crate::runtime::{cores, simd};

pub const MAX_THREADS: usize = 1024;
const REPORT_INTERVAL: Duration = Duration::from_millis(40);
/// With less work than this for each, waking more threads costs more than it saves.
const NANOSECONDS_PER_HELPER: usize = 40_000;
/// Waking a thread takes about a third of this, and a small call has many short stages with less than this between them.
const TIME_AWAKE: Duration = Duration::from_micros(150);

/// Pools that no call is using, with the process that made each. A forked child inherits the list but not the threads.
static IDLE_POOLS: Mutex<Vec<(u32, ThreadPool)>> = Mutex::new(Vec::new());

/// Hears the stage and the share of it that is done, on the calling thread, and answers whether to go on.
pub type Watcher<'a> = &'a (dyn Fn(&str, f64) -> bool + Sync);

/// The threads, vector level and watcher of one call.
pub struct Runner<'a> {
    pub(crate) level: Level,
    requested_threads: Option<usize>,
    environment_threads: Option<usize>,
    threads: OnceLock<usize>,
    pool: OnceLock<Option<ThreadPool>>,
    watcher: Watcher<'a>,
    caller: ThreadId,
    started: Instant,
    reported_at_ms: AtomicU64,
    stopped: AtomicBool,
    mapping: AtomicBool,
    /// Whether a thread is away on a lone task, so that one helper must sit out.
    is_one_away: AtomicBool,
    stage: Mutex<Stage>,
    tasks_done: AtomicUsize,
    /// Room that earlier tasks have finished with. Fresh room would have to be cleared.
    pub(crate) spare_room: Mutex<Vec<Vec<f64>>>,
}

#[derive(Clone, Copy)]
struct Stage {
    name: &'static str,
    round: usize,
    rounds: usize,
    tasks: usize,
}

impl<'a> Runner<'a> {
    /// With `threads` unset, uses the cores that the process may run on, or `OMP_NUM_THREADS` if that is fewer.
    pub fn new(threads: Option<usize>, watcher: Watcher<'a>) -> Result<Self> {
        ensure!(
            threads.is_none_or(|count| (1..=MAX_THREADS).contains(&count)),
            InvalidParameter,
            "threads must be from 1 to {MAX_THREADS}, or None for all cores."
        );
        let listed = std::env::var("OMP_NUM_THREADS").unwrap_or_default();
        let outermost = listed.split(',').next().and_then(|count| count.trim().parse().ok());
        Ok(Self {
            level: simd::level()?,
            requested_threads: threads,
            environment_threads: outermost.filter(|&count| count > 0),
            threads: OnceLock::new(),
            pool: OnceLock::new(),
            watcher,
            caller: thread::current().id(),
            started: Instant::now(),
            reported_at_ms: AtomicU64::new(0),
            stopped: AtomicBool::new(false),
            mapping: AtomicBool::new(false),
            is_one_away: AtomicBool::new(false),
            stage: Mutex::new(Stage { name: "", round: 0, rounds: 1, tasks: 1 }),
            tasks_done: AtomicUsize::new(0),
            spare_room: Mutex::default(),
        })
    }

    pub fn threads(&self) -> usize {
        *self.threads.get_or_init(|| {
            self.requested_threads
                .unwrap_or_else(|| cores::available().min(self.environment_threads.unwrap_or(MAX_THREADS)))
        })
    }

    /// Names the work that follows, for the watcher: round `round` of `rounds` of a stage.
    pub(crate) fn announce(&self, name: &'static str, round: usize, rounds: usize) {
        if !self.mapping.load(Relaxed) {
            *self.stage.lock().unwrap() = Stage { name, round, rounds, tasks: 1 };
            self.tasks_done.store(0, Relaxed);
        }
    }

    /// Fails once the watcher has asked to stop. A task that can run long calls this every few milliseconds.
    pub(crate) fn checkpoint(&self) -> Result<()> {
        let now_ms = self.started.elapsed().as_millis() as u64;
        let due = now_ms >= self.reported_at_ms.load(Relaxed) + REPORT_INTERVAL.as_millis() as u64;
        if due && !self.stopped.load(Relaxed) && thread::current().id() == self.caller {
            self.reported_at_ms.store(now_ms, Relaxed);
            let stage = *self.stage.lock().unwrap();
            let of_round = self.tasks_done.load(Relaxed) as f64 / stage.tasks as f64;
            let go_on = (self.watcher)(stage.name, (stage.round as f64 + of_round) / stage.rounds as f64);
            self.stopped.store(!go_on, Relaxed);
        }
        if self.stopped.load(Relaxed) { Err(Error::interrupted()) } else { Ok(()) }
    }

    /// Applies `work` to each task and gives the answers in order, or the error of the first task that failed.
    ///
    /// Each thread reuses one `Scratch`. `nanoseconds` is a rough cost of all the tasks on one thread. A call from
    /// inside a task runs inline.
    pub(crate) fn map<Task: Send, Answer: Send, Scratch: Default>(
        &self,
        tasks: impl ExactSizeIterator<Item = Task> + Send,
        nanoseconds: usize,
        work: impl Fn(&mut Scratch, Task) -> Result<Answer> + Sync,
    ) -> Result<Vec<Answer>> {
        let count = tasks.len();
        let outermost = !self.mapping.swap(true, Relaxed);
        if outermost {
            self.stage.lock().unwrap().tasks = count.max(1);
            self.tasks_done.store(0, Relaxed);
        }
        let queue = Mutex::new(tasks.enumerate());
        let failed = AtomicBool::new(false);
        let drain = || {
            let (mut scratch, mut answers) = (Scratch::default(), Vec::new());
            while !failed.load(Relaxed) {
                let Some((index, task)) = queue.lock().unwrap().next() else { break };
                let answer = self.checkpoint().and_then(|()| work(&mut scratch, task));
                failed.fetch_or(answer.is_err(), Relaxed);
                self.tasks_done.fetch_add(usize::from(outermost), Relaxed);
                answers.push((index, answer));
            }
            answers
        };
        let most_helpers = count.saturating_sub(1).min(nanoseconds / NANOSECONDS_PER_HELPER);
        let mut answers = match (outermost && most_helpers > 0).then(|| self.pool()).flatten() {
            Some(pool) => self.share(pool, most_helpers, &drain),
            None => drain(),
        };
        self.mapping.store(!outermost, Relaxed);
        self.checkpoint()?;
        answers.sort_by_key(|&(index, _)| index);
        answers.into_iter().map(|(_, answer)| answer).collect()
    }

    /// Runs `lone`, which can use only one thread, while `rest` has the others. That thread then joins in the rest.
    pub(crate) fn beside<Answer: Send>(
        &self,
        lone: impl Fn(&Runner) -> Result<Answer> + Sync,
        rest: &dyn Fn(),
    ) -> Result<Answer> {
        let (lone, (sender, receiver)) = (&lone, channel());
        let away = move || {
            let go_on = |_: &str, _| !self.stopped.load(Relaxed);
            drop(sender.send(Runner::new(Some(1), &go_on).and_then(|own| lone(&own))));
            self.is_one_away.store(false, Relaxed);
        };
        thread::scope(|scope| {
            self.is_one_away.store(true, Relaxed);
            if self.threads() > 1 && thread::Builder::new().spawn_scoped(scope, away).is_ok() {
                rest();
                return self.wait_for(&receiver).expect("the lone task answers unless it panics");
            }
            self.is_one_away.store(false, Relaxed);
            lone(self)
        })
    }

    /// Runs `drain` here and on the pool's threads.
    fn share<T: Send>(&self, pool: &ThreadPool, most_helpers: usize, drain: &(impl Fn() -> Vec<T> + Sync)) -> Vec<T> {
        let is_drained = &AtomicBool::new(false);
        pool.in_place_scope(|scope| {
            let (sender, receiver) = channel();
            for helper in 0..pool.current_num_threads().min(most_helpers) {
                let sender = sender.clone();
                scope.spawn(move |_| {
                    while helper == 0 && self.is_one_away.load(Relaxed) && !is_drained.load(Relaxed) {
                        thread::sleep(TIME_AWAKE);
                    }
                    drop(sender.send(drain()));
                    rayon::spawn(|| stay_awake(|| rayon::yield_now() == Some(Yield::Executed)));
                });
            }
            drop(sender);
            let mut answers = drain();
            is_drained.store(true, Relaxed);
            stay_awake(|| receiver.try_recv().map(|more| answers.extend(more)) == Err(TryRecvError::Disconnected));
            answers.extend(std::iter::from_fn(|| self.wait_for(&receiver)).flatten());
            answers
        })
    }

    /// The next message, unless the senders are gone. The watcher is kept informed meanwhile.
    fn wait_for<T>(&self, receiver: &Receiver<T>) -> Option<T> {
        loop {
            match receiver.recv_timeout(REPORT_INTERVAL / 4) {
                Err(RecvTimeoutError::Timeout) => drop(self.checkpoint()),
                received => return received.ok(),
            }
        }
    }

    /// The helper threads, which are this call's alone. `None` when there are to be none, or none can be started.
    fn pool(&self) -> Option<&ThreadPool> {
        let helpers = self.threads() - 1;
        let reuse = || {
            // Never wait for the lock: a fork may have copied it while it was held.
            let mut idle = IDLE_POOLS.try_lock().ok()?;
            idle.extract_if(.., |(process, _)| *process != std::process::id()).for_each(std::mem::forget);
            idle.retain(|(_, pool)| pool.current_num_threads() == helpers);
            idle.pop().map(|(_, pool)| pool)
        };
        let start = || ThreadPoolBuilder::new().num_threads(helpers).build().ok();
        self.pool.get_or_init(|| (helpers > 0).then(|| reuse().or_else(start)).flatten()).as_ref()
    }
}

/// Waits a moment for `has_come`, without sleeping.
fn stay_awake(mut has_come: impl FnMut() -> bool) {
    let since = Instant::now();
    while !has_come() && since.elapsed() < TIME_AWAKE {
        thread::yield_now();
    }
}

impl Drop for Runner<'_> {
    fn drop(&mut self) {
        if let Some(Some(pool)) = self.pool.take()
            && let Ok(mut idle) = IDLE_POOLS.try_lock()
        {
            idle.push((std::process::id(), pool));
        }
    }
}

#[cfg(test)]
pub(crate) fn unwatched(threads: usize) -> Runner<'static> {
    Runner::new(Some(threads), &|_, _| true).unwrap()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_keep_the_order_of_their_tasks() {
        let squares = unwatched(4).map(0..500usize, usize::MAX, |(), task| Ok(task * task)).unwrap();
        assert_eq!(squares, (0..500).map(|task| task * task).collect::<Vec<_>>());
    }

    #[test]
    fn the_first_failure_is_the_one_reported() {
        let fail_from_seven = |(): &mut (), task| {
            if task < 7 { Ok(()) } else { Err(Error { column: Some(task), ..Error::interrupted() }) }
        };
        assert_eq!(unwatched(4).map(0..500usize, usize::MAX, fail_from_seven).unwrap_err().column, Some(7));
    }

    #[test]
    fn the_watcher_stops_tasks_that_would_never_end() {
        let runner = Runner::new(Some(3), &|_, _| false).unwrap();
        let endless = |(): &mut (), _| -> Result<()> {
            loop {
                runner.checkpoint()?;
            }
        };
        assert!(runner.map(0..3usize, usize::MAX, endless).unwrap_err().is_transient());
    }

    #[test]
    fn a_lone_task_counts_as_one_of_the_threads_and_can_be_stopped() {
        let (busy, most_busy) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let work = |milliseconds| {
            most_busy.fetch_max(busy.fetch_add(1, Relaxed) + 1, Relaxed);
            thread::sleep(Duration::from_millis(milliseconds));
            Ok(busy.fetch_sub(1, Relaxed))
        };
        let runner = unwatched(3);
        runner.beside(|_| work(20), &|| drop(runner.map(0..90usize, usize::MAX, |(), _| work(1)))).unwrap();
        assert!(most_busy.into_inner() <= 3);

        let endless = |own: &Runner| -> Result<()> {
            loop {
                own.checkpoint()?;
            }
        };
        assert!(Runner::new(Some(2), &|_, _| false).unwrap().beside(endless, &|| ()).unwrap_err().is_transient());
    }
}
