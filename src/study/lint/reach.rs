//! Proves that some cards can never be drawn. It overestimates what can happen, so what it rules out is truly out.

use crate::deck::{
    AGE, Action, CardId, DYNASTY, Death, Deck, Expr, FIRST_METER, FIRST_VARIABLE, OVERALL, Role, Slot, Test, YEAR,
};

/// The least and the most that each slot can hold.
pub type Ranges = Vec<(i32, i32)>;

/// Assignments that are tried before a condition is given the benefit of the doubt.
const PATIENCE: u32 = 500;

/// Whether some values within the ranges make the expression come out as `wanted`.
pub fn can_be(wanted: bool, expr: &Expr, range_of: &dyn Fn(Slot) -> (i32, i32)) -> bool {
    // A span changes its mind only at its ends, so those and their neighbours are the only values worth trying.
    let mut trials: indexmap::IndexMap<Slot, Vec<i32>> = indexmap::IndexMap::new();
    for test in expr.tests() {
        if let Test::Within(span) = test {
            let ((first, last), (low, high)) = (span.ends(), range_of(span.slot()));
            let values = [first, last, first.saturating_sub(1), last.saturating_add(1)];
            trials.entry(span.slot()).or_default().extend(values.map(|value| value.clamp(low, high)));
        }
    }
    for values in trials.values_mut() {
        values.sort_unstable();
        values.dedup();
    }
    fn search(
        wanted: bool,
        expr: &Expr,
        trials: &indexmap::IndexMap<Slot, Vec<i32>>,
        chosen: &mut Vec<i32>,
        patience: &mut u32,
    ) -> bool {
        let truth = expr.truth(&|test| match test {
            Test::Within(span) => chosen.get(trials.get_index_of(&span.slot())?).map(|&value| span.contains(value)),
            Test::Constant(truth) => Some(truth),
            Test::Between(..) => None,
        });
        *patience = patience.saturating_sub(1);
        match (truth, trials.get_index(chosen.len())) {
            (Some(truth), _) => truth == wanted,
            (None, Some((_, values))) if *patience > 0 => values.iter().any(|&value| {
                chosen.push(value);
                let is_found = search(wanted, expr, trials, chosen, patience);
                chosen.pop();
                is_found
            }),
            (None, _) => true,
        }
    }
    search(wanted, expr, &trials, &mut Vec::new(), &mut { PATIENCE })
}

/// What the rules allow each slot, whatever the cards do.
pub fn widest_ranges(deck: &Deck) -> Ranges {
    let mut ranges: Ranges = deck.variables.iter().map(|variable| (variable.min, variable.max)).collect();
    let year = deck.variables[YEAR].start;
    ranges[AGE] = (0, deck.max_turns as i32);
    ranges[YEAR] = (year, year + (deck.max_turns * deck.reigns_per_dynasty) as i32);
    ranges[DYNASTY] = (1, deck.reigns_per_dynasty as i32);
    ranges[OVERALL] =
        deck.meters.iter().fold((i32::MAX, i32::MIN), |(low, high), meter| (low.min(meter.min), high.max(meter.max)));
    ranges
}

pub struct Reach<'a> {
    deck: &'a Deck,
    pub ranges: Ranges,
    /// False only for a card that can never be drawn.
    pub may_be_drawn: Vec<bool>,
    /// Whether a follow-up that may happen leads to the card.
    pub is_led_to: Vec<bool>,
    /// For each slot, the cards that test it.
    testers: Vec<Vec<CardId>>,
    to_try: Vec<CardId>,
}

impl<'a> Reach<'a> {
    pub fn of(deck: &'a Deck) -> Self {
        let mut ranges = widest_ranges(deck);
        ranges
            .iter_mut()
            .zip(&deck.variables)
            .skip(FIRST_VARIABLE)
            .for_each(|(range, variable)| *range = (variable.start, variable.start));
        let mut testers = vec![Vec::new(); ranges.len()];
        for (id, card) in deck.cards.iter().enumerate() {
            card.main_condition.expr().slots().into_iter().for_each(|slot| testers[slot].push(id));
        }
        let none = vec![false; deck.cards.len()];
        let mut reach = Self {
            deck,
            ranges,
            may_be_drawn: none.clone(),
            is_led_to: none,
            testers,
            to_try: (0..deck.cards.len()).collect(),
        };
        let set = |slot, amount| Action { slot, adds: false, amount };
        let rolls = deck.chance_flags.iter().flat_map(|&(slot, _)| [set(slot, 0), set(slot, 1)]);
        let expiries = deck.effects.iter().filter(|effect| effect.length.is_some()).map(|effect| set(effect.tag, 0));
        rolls.chain(expiries).chain(deck.succession.iter().copied()).for_each(|action| reach.allow(action));

        let mut is_queued = vec![false; deck.sub_bags.len()];
        while let Some(id) = reach.to_try.pop() {
            if reach.may_be_drawn[id] || !reach.may_draw(id) {
                continue;
            }
            reach.may_be_drawn[id] = true;
            for custom in deck.cards[id].customs() {
                custom.actions.iter().for_each(|&action| reach.allow(action));
                for target in
                    custom.targets().filter(|&target| !std::mem::replace(&mut is_queued[target as usize], true))
                {
                    deck.sub_bags[target as usize].cards.iter().for_each(|&card| reach.is_led_to[card] = true);
                    reach.to_try.extend(&deck.sub_bags[target as usize].cards);
                }
            }
        }
        reach
    }

    fn allow(&mut self, Action { slot, adds, amount }: Action) {
        let (variable, (low, high)) = (&self.deck.variables[slot], self.ranges[slot]);
        let reached = if adds {
            [variable.min, low, variable.max][(amount.signum() + 1) as usize]
        } else {
            amount.clamp(variable.min, variable.max)
        };
        if !(low..=high).contains(&reached) {
            self.ranges[slot] = (low.min(reached), high.max(reached));
            self.to_try.extend(&self.testers[slot]);
        }
    }

    /// What a slot can hold while the card is being drawn. A meter that kills at a limit is never seen there.
    pub fn range_for(&self, card: CardId, slot: Slot) -> (i32, i32) {
        let is_guarded = self.deck.death == Death::Meters && self.deck.cards[card].role != Role::Automatic;
        match slot.checked_sub(FIRST_METER).and_then(|meter| self.deck.meters.get(meter)).filter(|_| is_guarded) {
            Some(meter) => (
                (meter.min + i32::from(meter.lethal[0])).min(meter.start),
                (meter.max - i32::from(meter.lethal[1])).max(meter.start),
            ),
            None => self.ranges[slot],
        }
    }

    fn may_draw(&self, id: CardId) -> bool {
        let card = &self.deck.cards[id];
        let may_hold = |expr| can_be(true, expr, &|slot| self.range_for(id, slot));
        let by_follow_up = self.is_led_to[id]
            && (self.deck.forces_follow_ups || (card.weight.in_sub_bag() > 0.0 && may_hold(card.condition.expr())));
        by_follow_up || (card.is_for_main_bag() && may_hold(card.main_condition.expr()))
    }
}
