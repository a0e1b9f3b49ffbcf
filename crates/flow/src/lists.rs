//! Many short lists in one array.

use cranelift_entity::EntityRef;

use crate::{empty_by_default, refill};

/// One list for each key in `0..len`, stored back to back (compressed sparse rows).
#[derive(Clone, Debug)]
pub struct Lists<T> {
    /// Where each list ends in `items`.
    ends: Vec<u32>,
    items: Vec<T>,
}

empty_by_default!(Lists { ends, items });

impl<T: Copy> Lists<T> {
    /// Removes every list.
    pub fn clear(&mut self) {
        self.ends.clear();
        self.items.clear();
    }

    /// Makes room for so many more `lists` and `items`.
    pub fn reserve(&mut self, lists: usize, items: usize) {
        self.ends.reserve(lists);
        self.items.reserve(items);
    }

    /// Appends the list of the next key.
    pub fn push(&mut self, items: impl IntoIterator<Item = T>) {
        self.items.extend(items);
        self.ends.push(self.items.len() as u32);
    }

    /// Replaces the contents with `(key, item)` pairs grouped by key. Items keep their order.
    pub fn group(&mut self, keys: usize, pairs: impl Iterator<Item = (usize, T)> + Clone) {
        refill(&mut self.ends, keys, 0);
        pairs.clone().for_each(|(key, _)| self.ends[key] += 1);
        let mut start = 0;
        for end in &mut self.ends {
            start += std::mem::replace(end, start);
        }
        self.items.clear();
        let Some((_, filler)) = pairs.clone().next() else { return };
        self.items.resize(start as usize, filler);
        pairs.for_each(|(key, item)| {
            self.items[self.ends[key] as usize] = item;
            self.ends[key] += 1;
        });
    }

    /// Replaces the contents with the reverse of `lists`, whose items are keys too: for each key, the keys in whose
    /// lists it is, in rising order.
    pub fn transpose(&mut self, lists: &Self)
    where
        T: EntityRef,
    {
        refill(&mut self.ends, lists.len(), 0);
        lists.items.iter().for_each(|item| self.ends[item.index()] += 1);
        let mut start = 0;
        for end in &mut self.ends {
            start += std::mem::replace(end, start);
        }
        refill(&mut self.items, lists.items.len(), T::new(0));
        let (ends, items, mut next) = (&mut self.ends[..], &mut self.items[..], 0);
        for (key, &end) in lists.ends.iter().enumerate() {
            for item in &lists.items[std::mem::replace(&mut next, end as usize)..end as usize] {
                items[ends[item.index()] as usize] = T::new(key);
                ends[item.index()] += 1;
            }
        }
    }

    /// The number of lists.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no lists.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The list of `key`.
    #[inline]
    pub fn get(&self, key: usize) -> &[T] {
        let start = key.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.items[start as usize..self.ends[key] as usize]
    }

    /// The items of every list, one list after another.
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Every list, by rising key.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &[T]> + ExactSizeIterator + Clone {
        (0..self.len()).map(|key| self.get(key))
    }
}
