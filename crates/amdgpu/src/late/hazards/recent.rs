//! A short list of things that happened lately and stop mattering after a while.

use smallvec::SmallVec;

#[derive(Clone, Copy)]
struct Entry<T> {
    event: T,
    age: u8,
    lifetime: u8,
}

/// Events with their ages, in whatever unit the user counts.
pub(super) struct Recent<T>(SmallVec<[Entry<T>; 6]>);

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

impl<T: Copy> Clone for Recent<T> {
    #[inline]
    fn clone(&self) -> Self {
        if self.0.is_empty() { Self::default() } else { Self(SmallVec::from_slice(&self.0)) }
    }
}

impl<T: Copy + PartialEq> Recent<T> {
    /// Adds `event` at age 0. It is dropped when its age reaches `lifetime`.
    #[inline]
    pub(super) fn push(&mut self, event: T, lifetime: u8) {
        if lifetime > 0 {
            self.0.push(Entry { event, age: 0, lifetime });
        }
    }

    /// Lets `time` pass.
    #[inline]
    pub(super) fn tick(&mut self, time: u8) {
        self.retain(|entry| {
            entry.age += time;
            entry.age < entry.lifetime
        });
    }

    /// Lets `change` alter each event and its lifetime.
    pub(super) fn update(&mut self, mut change: impl FnMut(&mut T, &mut u8)) {
        self.retain(|entry| {
            change(&mut entry.event, &mut entry.lifetime);
            entry.age < entry.lifetime
        });
    }

    #[inline]
    fn retain(&mut self, mut keep: impl FnMut(&mut Entry<T>) -> bool) {
        let (entries, mut kept) = (self.0.as_mut_slice(), 0);
        for index in 0..entries.len() {
            let mut entry = entries[index];
            let stays = keep(&mut entry);
            entries[kept] = entry;
            kept += usize::from(stays);
        }
        self.0.truncate(kept);
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each event with its age.
    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = (T, u8)> {
        self.0.iter().map(|entry| (entry.event, entry.age))
    }

    /// The time until every event is gone.
    pub(super) fn time_left(&self) -> u8 {
        self.0.iter().map(|entry| entry.lifetime - entry.age).max().unwrap_or(0)
    }

    /// Takes in the events of another path, each at the lower age, and says whether that changed anything.
    pub(super) fn join(&mut self, other: &Self) -> bool {
        let mut changed = false;
        for &theirs in &other.0 {
            match self.0.iter_mut().find(|ours| ours.event == theirs.event) {
                Some(ours) if ours.age <= theirs.age => continue,
                Some(ours) => *ours = theirs,
                None => self.0.push(theirs),
            }
            changed = true;
        }
        changed
    }
}
