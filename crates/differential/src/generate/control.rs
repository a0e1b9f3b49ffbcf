//! Statements, and the control flow that they make.

use wavelift::{Block, IntCmp, Value};

use super::Body;
use super::dice::Dice;
use super::kind::Kind;

/// Loops nest no deeper, so that programs end soon.
const MOST_LOOPS: usize = 3;

type Statement<'a, 'm> = fn(&mut Body<'a, 'm>, &mut &[u64]);

impl<'a, 'm> Body<'a, 'm> {
    /// Builds a statement from each seed. One that has a body takes the seeds that follow it.
    pub(super) fn statements(&mut self, mut seeds: &[u64]) {
        while let Some(&seed) = seeds.split_off_first() {
            self.dice = Dice(seed);
            self.wants_uniform = false;
            let when = |applies: bool, weight: u32| if applies { weight } else { 0 };
            let may_loop = self.loops.len() < MOST_LOOPS;
            let forms: [(u32, Statement<'a, 'm>); 11] = [
                (50, |body, _| body.assignment()),
                (6, |body, _| body.store()),
                (1, |body, _| body.transfer()),
                (3, |body, _| body.atomic()),
                (6, |body, _| body.call()),
                (12, Self::branch),
                (4, |body, _| body.guards()),
                (3, Self::switch),
                (when(may_loop, 7), Self::counted_loop),
                (when(may_loop, 2), Self::tangle),
                (when(self.loops.is_empty(), 1) + when(!self.loops.is_empty(), 8), |body, _| body.escape()),
            ];
            self.dice.weigh(&forms)(self, &mut seeds);
        }
    }

    fn assignment(&mut self) {
        let Some(variable) = self.dice.elect(self.variables.iter().map(|v| (v.seed, *v))) else { return };
        self.wants_uniform = variable.is_uniform;
        let value = self.value(variable.kind);
        self.f.set(variable.handle, value);
    }

    /// Puts a result in a variable.
    pub(super) fn keep(&mut self, value: Value, kind: Kind) {
        let divergent = self.variables.iter().filter(|v| !v.is_uniform).map(|v| (v.seed, *v));
        if let Some(variable) = self.dice.elect(divergent) {
            let value = self.convert(value, kind, variable.kind);
            self.f.set(variable.handle, value);
        }
    }

    pub(super) fn condition(&mut self) -> Value {
        self.wants_uniform = self.dice.one_in(3);
        if self.dice.one_in(2) {
            return self.value(Kind::BOOL);
        }
        // Comparisons of edge values seldom split the lanes evenly, and a single bit does.
        let (value, zero) = (self.value(Kind::I32), self.number(0));
        let bit = 1 << self.dice.below(3);
        let bit = self.number(bit);
        let masked = self.f.and(value, bit);
        self.f.icmp(IntCmp::Ne, masked, zero)
    }

    /// Fills `block` with up to `most` statements. The choices that follow do not depend on them.
    fn nested(&mut self, block: Block, seeds: &mut &[u64], most: u32) {
        let (own, rest) = seeds.split_at(seeds.len().min(self.dice.below(most + 1) as usize));
        let dice = self.dice;
        self.f.switch_to(block);
        self.statements(own);
        (self.dice, *seeds) = (dice, rest);
    }

    fn branch(&mut self, seeds: &mut &[u64]) {
        let [then, after] = [(); 2].map(|()| self.f.new_block());
        let otherwise = self.dice.one_in(2).then(|| self.f.new_block());
        let condition = self.condition();
        self.f.cond_br(condition, then, otherwise.unwrap_or(after));
        for arm in [then].into_iter().chain(otherwise) {
            self.nested(arm, seeds, 6);
            self.f.br(after);
        }
        self.f.switch_to(after);
    }

    /// Small conditionals on one value, with a little work between them.
    fn guards(&mut self) {
        let condition = self.condition();
        self.depth += 2;
        for _ in 0..2 + self.dice.below(3) {
            let after = self.f.new_block();
            let has_arms = self.dice.pick(&[[true, false], [true, false], [false, true], [true, true]]);
            let ways = has_arms.map(|has_arm| if has_arm { self.f.new_block() } else { after });
            self.f.cond_br(condition, ways[0], ways[1]);
            for arm in ways.into_iter().filter(|&way| way != after) {
                self.f.switch_to(arm);
                self.assignment();
                if self.dice.one_in(2) {
                    self.store();
                }
                self.f.br(after);
            }
            self.f.switch_to(after);
            (0..self.dice.below(3)).for_each(|_| self.assignment());
        }
        self.depth -= 2;
    }

    fn switch(&mut self, seeds: &mut &[u64]) {
        let arms: Vec<Block> = (0..2 + self.dice.below(3)).map(|_| self.f.new_block()).collect();
        let after = self.f.new_block();
        self.wants_uniform = self.dice.one_in(3);
        let value = self.index(8);
        let cases: Vec<(i128, Block)> = (0..6).map(|case| (case, arms[case as usize % arms.len()])).collect();
        self.f.switch(value, &cases, self.dice.pick(&[after, arms[0]]));
        for (at, &arm) in arms.iter().enumerate() {
            self.nested(arm, seeds, 3);
            let next = arms.get(at + 1).filter(|_| self.dice.one_in(4));
            self.f.br(next.copied().unwrap_or(after));
        }
        self.f.switch_to(after);
    }

    fn counted_loop(&mut self, seeds: &mut &[u64]) {
        let [header, body, latch, after] = [(); 4].map(|()| self.f.new_block());
        self.wants_uniform = self.dice.one_in(2);
        // Some loops are too long to be unrolled whole.
        let is_long = self.loops.is_empty() && self.dice.one_in(12);
        let limit = if is_long { self.index(48) } else { self.index(4) };
        let (is_uniform, zero) = (self.wants_uniform, self.number(0));
        let counter = self.f.variable(zero);
        let tests_first = self.dice.one_in(2);
        let comparison =
            self.dice.pick(&[IntCmp::Slt, IntCmp::Ult, if tests_first { IntCmp::Ne } else { IntCmp::Sle }]);
        let test = |this: &mut Self, is_here: bool, next: Block| {
            let count = this.f.get(counter);
            let goes_on = this.f.icmp(comparison, count, limit);
            if is_here { this.f.cond_br(goes_on, next, after) } else { this.f.br(next) }
        };
        self.f.br(header);
        self.f.switch_to(header);
        test(self, tests_first, body);

        // The body reads the count through a variable that it may also change.
        self.f.switch_to(body);
        let count = self.f.get(counter);
        let alike = self.variables.iter().filter(|v| v.is_uniform == is_uniform).map(|v| (v.seed, *v));
        if let Some(variable) = self.dice.elect(alike) {
            let value = self.convert(count, Kind::I32, variable.kind);
            self.f.set(variable.handle, value);
        }
        self.loops.push(vec![latch, after]);
        self.nested(body, seeds, if is_long { 2 } else { 10 });
        self.loops.pop();
        self.f.br(latch);

        self.f.switch_to(latch);
        let (count, one) = (self.f.get(counter), self.number(1));
        let next = self.f.add(count, one);
        self.f.set(counter, next);
        test(self, !tests_first, header);
        self.f.switch_to(after);
    }

    /// Leaves or continues any loop around, or leaves the function.
    fn escape(&mut self) {
        let targets: Vec<Block> = self.loops.iter().flatten().copied().chain([self.end]).collect();
        let (condition, rest) = (self.condition(), self.f.new_block());
        self.f.cond_br(condition, self.dice.pick(&targets), rest);
        self.f.switch_to(rest);
    }

    /// Blocks that branch to one another in any way, until their fuel runs out. Which lanes are together in
    /// them is not defined.
    fn tangle(&mut self, seeds: &mut &[u64]) {
        let blocks: Vec<Block> = (0..2 + self.dice.below(4)).map(|_| self.f.new_block()).collect();
        let (after, fuel, one) = (self.f.new_block(), self.number(5), self.number(1));
        let (fuel, condition) = (self.f.variable(fuel), self.condition());
        self.f.cond_br(condition, blocks[0], self.dice.pick(&blocks));
        let may_converge = std::mem::take(&mut self.may_converge);
        self.loops.push(vec![after]);
        for (at, &block) in blocks.iter().enumerate() {
            self.nested(block, seeds, 3);
            let (left, onward) = (self.f.get(fuel), self.f.new_block());
            let (left, is_last) = (self.f.sub(left, one), self.f.icmp(IntCmp::Eq, left, one));
            self.f.set(fuel, left);
            self.f.cond_br(is_last, after, onward);
            self.f.switch_to(onward);
            let condition = self.condition();
            self.f.cond_br(condition, blocks.get(at + 1).copied().unwrap_or(after), self.dice.pick(&blocks));
        }
        self.loops.pop();
        self.may_converge = may_converge;
        self.f.switch_to(after);
    }
}
