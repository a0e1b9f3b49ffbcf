//! What each place is known to hold at one point of the assigned code.

use hashbrown::HashMap;
use smallvec::SmallVec;
use wavelift_mir::{File, Graph, Operand, Phys, RegSet, Slot};

use super::values::Value;

/// Room for one dword.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Place {
    Register(File, u16),
    /// A dword of a frame slot.
    Frame(Slot, u64),
    /// A whole-wave value in all the lanes of a row.
    Whole(Row),
    /// A spilled scalar in one lane of a row.
    Lane(Row, u64),
}

/// Room for one dword in each lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Row {
    Register(u16),
    Frame(Slot, u64),
}

impl Row {
    /// A lane's own view of the row.
    pub fn place(self) -> Place {
        match self {
            Row::Register(index) => Place::Register(File::Vector, index),
            Row::Frame(slot, at) => Place::Frame(slot, at),
        }
    }
}

impl Place {
    pub fn of(reg: Phys) -> impl Iterator<Item = Place> {
        reg.indices().map(move |index| Place::Register(reg.file, index))
    }

    /// The registers that an operand names, if any.
    pub fn of_operand(operand: &Operand) -> impl Iterator<Item = Place> + use<> {
        let reg = if let Operand::Phys(reg) = *operand { Some(reg) } else { None };
        reg.into_iter().flat_map(Place::of)
    }

    /// The row that this place is in, if it may be written as a whole.
    pub fn row(self) -> Option<Row> {
        match self {
            Place::Register(File::Vector, index) => Some(Row::Register(index)),
            Place::Register(..) => None,
            Place::Frame(slot, at) => Some(Row::Frame(slot, at)),
            Place::Whole(row) | Place::Lane(row, _) => Some(row),
        }
    }

    /// The same register or frame dword, taken with all its lanes if `whole`.
    pub fn widened(self, whole: bool) -> Place {
        self.row().filter(|_| whole).map_or(self, Place::Whole)
    }

    /// Each lane has its own copy of some places, which changes only along that lane's path.
    pub fn graph(self) -> Graph {
        match self {
            Place::Register(File::Vector | File::Accumulator, _) | Place::Frame(..) => Graph::Lane,
            Place::Register(File::Scalar | File::Special, _) | Place::Whole(_) | Place::Lane(..) => {
                Graph::Wave
            }
        }
    }
}

/// Sorted values that are all equal to what some place holds.
pub(super) type Contents = SmallVec<[Value; 2]>;

/// The places of one graph.
#[derive(Clone, Default, PartialEq)]
pub(super) struct State {
    places: HashMap<Place, Contents>,
    /// For each row that holds spilled scalars, a bit for each lane that is among the places.
    lanes: HashMap<Row, u64>,
    /// The phis that are undefined on every path to here, so that any place holds them. Sorted.
    undefined: Vec<Value>,
}

impl State {
    pub fn get(&self, place: Place) -> Contents {
        self.places.get(&place).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, place: Place, mut contents: Contents) {
        contents.sort_unstable();
        contents.dedup();
        if let Place::Lane(row, lane) = place {
            let lanes = self.lanes.entry(row).or_default();
            *lanes = *lanes & !(1 << lane) | u64::from(!contents.is_empty()) << lane;
            if *lanes == 0 {
                self.lanes.remove(&row);
            }
        }
        if contents.is_empty() {
            self.places.remove(&place);
        } else {
            self.places.insert(place, contents);
        }
    }

    /// Forgets what the registers of a set hold.
    pub fn clobber(&mut self, set: &RegSet) {
        let survives = |place| !matches!(place, Place::Register(file, index) if set.contains(file, index));
        self.places.retain(|&place, _| survives(place.row().map_or(place, Row::place)));
        self.lanes.retain(|row, _| survives(row.place()));
    }

    /// Whether any lane of a row is known to hold a scalar.
    pub fn has_lanes(&self, row: Row) -> bool {
        self.lanes.contains_key(&row)
    }

    pub fn holds(&self, place: Place, value: Value) -> bool {
        self.places.get(&place).is_some_and(|contents| contents.binary_search(&value).is_ok())
            || self.is_undefined(value)
    }

    pub fn is_undefined(&self, value: Value) -> bool {
        value == Value::UNDEFINED || self.undefined.binary_search(&value).is_ok()
    }

    /// Takes every place to hold a value, because it is a copy of one that is undefined.
    pub fn make_undefined(&mut self, value: Value) {
        if let Err(at) = self.undefined.binary_search(&value) {
            self.undefined.insert(at, value);
        }
    }

    /// The state after an edge on which each `(input, phi)` pair takes effect at once.
    pub fn across(&self, pairs: &mut [(Value, Value)]) -> State {
        pairs.sort_unstable();
        let mut phis: Vec<Value> = pairs.iter().map(|&(_, phi)| phi).collect();
        phis.sort_unstable();
        let survives = |value: &Value| phis.binary_search(value).is_err();
        let fed_by = |value: &Value| {
            let (value, first) = (*value, pairs.partition_point(|(input, _)| input < value));
            pairs[first..].iter().take_while(move |&&(input, _)| input == value).map(|&(_, phi)| phi)
        };

        let mut after = State::default();
        for (&place, contents) in &self.places {
            after.set(
                place,
                contents.iter().copied().filter(survives).chain(contents.iter().flat_map(fed_by)).collect(),
            );
        }
        after.undefined.extend(self.undefined.iter().copied().filter(survives));
        after
            .undefined
            .extend(pairs.iter().filter(|&&(input, _)| self.is_undefined(input)).map(|&(_, phi)| phi));
        after.undefined.sort_unstable();
        after
    }

    /// What holds in both states.
    pub fn meet(&self, other: &State) -> State {
        let mut both = State::default();
        for &place in
            self.places.keys().chain(other.places.keys().filter(|place| !self.places.contains_key(*place)))
        {
            let either = self.get(place).into_iter().chain(other.get(place));
            both.set(
                place,
                either.filter(|&value| self.holds(place, value) && other.holds(place, value)).collect(),
            );
        }
        both.undefined.extend(self.undefined.iter().filter(|&&value| other.is_undefined(value)));
        both
    }
}
