//! Statistics, each defined as scikit-learn, SciPy or NumPy defines it.

/// The value that `share` of the `sorted` ones do not exceed.
pub fn percentile(sorted: &[u32], share: f64) -> Option<u32> {
    let rank = (share * sorted.len() as f64).ceil() as usize;
    sorted.get(rank.saturating_sub(1)).copied()
}
