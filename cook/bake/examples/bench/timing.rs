//! Times two functions against each other, and prints the headings of the tables.

use std::time::Instant;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Each function is timed this many times, and the median is reported.
pub(crate) const ROUNDS: usize = 5;

/// The median results of timing two functions.
pub(crate) struct Timing {
    pub(crate) baseline_seconds: f64,
    pub(crate) compared_seconds: f64,
    /// `compared_seconds / baseline_seconds`, taken within each round.
    pub(crate) ratio: f64,
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs two functions in turns, so that a change in the machine's load affects both alike.
pub(crate) fn time_both(
    mut run_baseline: impl FnMut() -> Result<()>,
    mut run_compared: impl FnMut() -> Result<()>,
) -> Result<Timing> {
    let time_one = |run: &mut dyn FnMut() -> Result<()>| {
        let start = Instant::now();
        run().map(|()| start.elapsed().as_secs_f64())
    };
    let mut baseline_times = Vec::new();
    let mut compared_times = Vec::new();
    let mut ratios = Vec::new();
    for _ in 0..ROUNDS {
        let baseline_seconds = time_one(&mut run_baseline)?;
        let compared_seconds = time_one(&mut run_compared)?;
        baseline_times.push(baseline_seconds);
        compared_times.push(compared_seconds);
        ratios.push(compared_seconds / baseline_seconds);
    }
    Ok(Timing {
        baseline_seconds: median(baseline_times),
        compared_seconds: median(compared_times),
        ratio: median(ratios),
    })
}

pub(crate) fn heading(title: &str, columns: &[&str]) {
    println!(
        "\n{title}\n\n| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}
