//! Shares the functions of a module among threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Does `work` for each item, on the calling thread and on one more for each further worker. The items are started
/// in their order, and the results come in any.
pub(crate) fn map<Worker: Send, Item: Sync, Output: Send>(
    workers: &mut [Worker],
    items: &[Item],
    work: impl Fn(&mut Worker, &Item) -> Output + Sync,
) -> Vec<Output> {
    let next = AtomicUsize::new(0);
    let take_turns = |worker: &mut Worker| -> Vec<Output> {
        let taken = std::iter::from_fn(|| items.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(|item| work(worker, item)).collect()
    };
    thread::scope(|scope| {
        let (own, others) = workers.split_at_mut(1);
        // If the system refuses a thread, the others do its share.
        let spawn = |worker| thread::Builder::new().spawn_scoped(scope, || take_turns(worker)).ok();
        let threads: Vec<_> = others.iter_mut().filter_map(spawn).collect();
        let mut done = take_turns(&mut own[0]);
        for thread in threads {
            done.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    })
}
