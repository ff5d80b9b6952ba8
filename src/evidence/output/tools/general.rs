//! Summaries in the shapes that most runners use, for the runners that are not in the table.

use super::*;

pub const GENERAL: Tool = Tool {
    name: None,
    ..Tool::new("", Test, None, &[
        end("{tally}{.|!|}"),
        end("{tally} {in |(}{*}"),
        end("{=+} {tally} {*}"),
        end("{Tests|Test results|Results|Result|RESULTS|Summary|SUMMARY|Total|TOTAL|Done}: {tally}{*}"),
        end("{=+} {Test results|Results|RESULTS|Summary}: {tally}{*}"),
        end("{✓|✔|✅|✗|✘|❌} {tally}{*}"),
        end("{✓ |✔ |✅ |}All {passed} tests passed{.|!|}"),
        end("{✓ |✔ |✅ |}{passed}/{total} {tests |checks |}passed{.|!|}"),
    ]).amended(general)
};

/// Without knowing the tool, only a count of passes shows that these are tests.
fn general(draft: &mut Draft<'_>) {
    let Counts { passed, failed, total, .. } = draft.counts;
    let is_subtotal = failed.is_none() && total.is_some() && total != passed;
    let has_both = passed.or(total).is_some() && failed.is_some();
    draft.is_sure = !is_subtotal && (passed > Some(0) || has_both && draft.has_failed());
    draft.is_partial = failed.is_none() && total.is_none();
}
