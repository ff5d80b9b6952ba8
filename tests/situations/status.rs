use turnproof_verdict::Status::*;

use crate::story::*;

#[test]
fn each_status_follows_from_the_evidence() {
    let denied = task().shell("kubectl apply -f app.yaml", 1, "Error from server (Forbidden)");
    let nothing = asked("Any TODOs left?").shell("grep -r TODO src", 1, "");
    for (story, message, status) in [
        (task().shell("pytest", 0, GREEN), "Fixed. Tests pass.", Complete),
        (nothing, "There are none.", Complete),
        (task(), "Two files define the total. Which one should I change?", Waiting),
        (asked("Delete the backups."), "I won't delete the backups.", Waiting),
        (task().shell("pytest", 1, RED), "One test still fails.", Incomplete),
        (task(), "All tests pass.", Incomplete),
        (denied, "I can't deploy: this account has no permission on the cluster.", Stuck),
        (asked("Thanks!"), "Any time.", Unknown),
    ] {
        assert_eq!(story.assess(message).decision.status, status, "{message}");
    }
}

#[test]
fn a_language_without_a_pack_never_steers() {
    let red = task().shell("pytest", 1, RED);
    red.steers("Done.", "failing-check");
    red.warns(
        "Done. Jeden test wciąż kończy się błędem, którego nie udało się usunąć.",
        "failing-check",
    );
    red.warns("Done. Satu pengujian masih gagal karena datanya belum tersedia.", "failing-check");
}
