//! Shares the functions of a module among threads.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Does `work` for each item, on the calling thread and on one more for each further worker.
///
/// The outcome is that of doing the items in order: all their results, or the error of the earliest.
pub(crate) fn try_map<Worker: Send, Item: Sync, Output: Send, Error: Send>(
    workers: &mut [Worker],
    items: &[Item],
    work: impl Fn(&mut Worker, &Item) -> Result<Output, Error> + Sync,
) -> Result<Vec<Output>, Error> {
    let next = AtomicUsize::new(0);
    let take_turns = |worker: &mut Worker| {
        let mut done = Vec::new();
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { return done };
            // Every earlier item has been taken, so no later one matters after an error.
            done.push((
                index,
                work(worker, item).inspect_err(|_| next.store(items.len(), Ordering::Relaxed)),
            ));
        }
    };
    let mut done = thread::scope(|scope| {
        let (own, others) = workers.split_at_mut(1);
        // If the system refuses a thread, the others do its share.
        let spawn = |worker| thread::Builder::new().spawn_scoped(scope, || take_turns(worker)).ok();
        let threads: Vec<_> = others.iter_mut().filter_map(spawn).collect();
        let mut done = take_turns(&mut own[0]);
        for thread in threads {
            done.extend(thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_unstable_by_key(|&(index, _)| index);
    done.into_iter().map(|(_, outcome)| outcome).collect()
}
