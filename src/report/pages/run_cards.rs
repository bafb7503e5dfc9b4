//! The data behind the report's card table.

use serde_json::json;

use super::run::View;
use crate::stats::Estimate;

impl View<'_> {
    pub fn card_data(&self) -> String {
        // Five decimals keep the file small.
        let short = |estimate: Estimate| {
            [estimate.value, estimate.low, estimate.high].map(|number| (number * 1e5).round() / 1e5)
        };
        let cards = self.details.cards.iter().zip(&self.details.weights).enumerate().map(|(index, (text, weight))| {
            let figures = self.summary.policies.values().zip(self.details.policies.values()).map(|(policy, more)| {
                let seen_by = more.story.as_ref().and_then(|story| story.reigns_to_card[index]).map(|reign| Estimate::exact(reign.into()));
                let (card, divergence) = (&policy.cards[index], policy.influence.as_ref().and_then(|influence| influence.divergence[index]));
                [Some(card.reach), card.yes_rate, divergence, card.kill_rate, card.repeat_gap, seen_by].map(|estimate| estimate.map(short))
            });
            let figures: Vec<_> = figures.collect();
            json!({ "id": text.title(), "bearer": text.bearer, "text": text.question, "theme": text.theme, "weight": weight, "figures": figures })
        });
        json!({ "has_dynasties": self.summary.reigns_per_dynasty > 1, "policies": self.summary.policies.keys().collect::<Vec<_>>(), "cards": cards.collect::<Vec<_>>() }).to_string()
    }
}
