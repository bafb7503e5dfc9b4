//! Curves with bands.

use plotters::prelude::*;

use super::{Area, Axis, COLOURS, Drawing, Drawn, MOST_SERIES, plot, span};
use crate::stats::Estimate;

/// A longer curve is thinned, since a plot has no more pixels than this.
const MOST_POINTS: usize = 400;

pub struct Series {
    pub name: String,
    pub points: Vec<(f64, Estimate)>,
}

impl Series {
    /// One point for each whole number from `first`.
    pub fn counting(name: &str, first: u32, values: impl IntoIterator<Item = Estimate>) -> Self {
        Self { name: name.to_owned(), points: (first..).map(f64::from).zip(values).collect() }
    }
}

pub struct Lines {
    pub x: Axis,
    pub y: Axis,
    pub series: Vec<Series>,
    /// Whether the y axis must show 0.
    pub from_zero: bool,
}

impl Lines {
    fn shown(&self) -> &[Series] {
        &self.series[..self.series.len().min(MOST_SERIES)]
    }
}

impl Drawing for Lines {
    fn height(&self) -> i32 {
        if self.shown().iter().any(|series| series.points.len() > 1) { 340 } else { 0 }
    }

    fn legend(&self) -> Vec<&str> {
        self.shown().iter().map(|series| series.name.as_str()).collect()
    }

    fn draw(&self, area: &Area<'_>) -> Drawn {
        let points = || self.shown().iter().flat_map(|series| &series.points);
        // One very unsure point must not flatten all the others.
        let values = span(points().map(|(_, estimate)| estimate.value).chain(self.from_zero.then_some(0.0)));
        let reach = (values.end - values.start) / 2.0;
        let ends = points()
            .flat_map(|(_, estimate)| [estimate.low.max(values.start - reach), estimate.high.min(values.end + reach)]);
        let (xs, ys) = (span(points().map(|&(x, _)| x)), span(ends.chain(self.from_zero.then_some(0.0))));
        let inside = |y: f64| y.clamp(ys.start, ys.end);
        let mut plot = plot(area, 78, (&self.x, xs), (Some(&self.y), ys.clone()))?;
        for (series, colour) in self.shown().iter().zip(COLOURS) {
            let points = series.points.iter().step_by(series.points.len().div_ceil(MOST_POINTS).max(1));
            let band = points
                .clone()
                .map(|&(x, estimate)| (x, inside(estimate.high)))
                .chain(points.clone().rev().map(|&(x, estimate)| (x, inside(estimate.low))));
            plot.draw_series([Polygon::new(band.collect::<Vec<_>>(), colour.mix(0.16))])?;
            let line =
                LineSeries::new(points.map(|&(x, estimate)| (x, estimate.value)), colour.filled().stroke_width(2));
            plot.draw_series(line.point_size(if series.points.len() <= 12 { 3 } else { 0 }))?;
        }
        Ok(())
    }
}
