//! Trains the classifier in `crates/claims`, and measures it. See `docs/reference/reading.md`.

mod fit;
mod labels;
mod measure;

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
use turnproof_claims::training::Model;

use measure::Figures;

const WEIGHTS: &str = "crates/claims/src/classifier/weights.bin";
/// Each message of the reader's tests counts this many times, since it has to be read rightly.
const TESTED_WEIGHT: usize = 3;
/// Into how many groups cross-validation deals the owners.
const FOLDS: usize = 5;

/// `root` is the checkout.
pub fn run(root: &Path, args: &[&str]) -> Result<()> {
    let (corpus, cross_validates) = match args {
        [corpus] => (Path::new(corpus), false),
        [corpus, "--cross-validate"] => (Path::new(corpus), true),
        _ => bail!("usage: cargo xtask train CORPUS [--cross-validate]"),
    };
    let folder = root.join("fixtures/sentences");
    let held_out = labels::real(&folder.join("held-out.tsv"), corpus)?;
    let mut sentences = labels::real(&folder.join("real.tsv"), corpus)?;
    sentences.extend(labels::written(&folder.join("written.tsv"))?);
    let tested = labels::tested(&root.join("crates/claims/tests/tables"))?;
    sentences.extend(std::iter::repeat_n(tested, TESTED_WEIGHT).flatten());

    let weights = fit::fit(&sentences);
    std::fs::write(root.join(WEIGHTS), &weights)?;
    println!("Wrote {WEIGHTS}: {} bytes, from {} sentences.", weights.len(), sentences.len());
    let mut figures = Figures::default();
    figures.add(&held_out, Model::new(&weights));
    println!("\nOn {} sentences of owners who are never trained on:\n{figures}", held_out.len());
    if cross_validates {
        println!("On the training owners, each left out in turn:\n{}", cross_validate(&sentences));
    }
    Ok(())
}

fn cross_validate(sentences: &[labels::Sentence]) -> Figures {
    let owners: BTreeSet<&String> = sentences.iter().flat_map(|sentence| &sentence.owner).collect();
    let mut figures = Figures::default();
    for fold in 0..FOLDS {
        let left_out: Vec<&String> = owners.iter().copied().skip(fold).step_by(FOLDS).collect();
        let is_left_out = |sentence: &labels::Sentence| {
            sentence.owner.as_ref().is_some_and(|owner| left_out.contains(&owner))
        };
        let (test, train): (Vec<_>, Vec<_>) = sentences.iter().cloned().partition(is_left_out);
        figures.add(&test, Model::new(&fit::fit(&train)));
    }
    figures
}
