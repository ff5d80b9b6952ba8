//! The phrases that outcomes are read from. Each table has a list for English, in lower case and
//! without apostrophes, and one for Chinese in both scripts.

pub type Table = [&'static str; 2];

/// These may open any message, and say nothing about the work.
pub const FILLERS: Table =
    ["ok, okay, alright, so, and, please", "好的, 好吧, 嗯, 那, 请, 請, 帮我, 幫我"];

/// The person accepts the work. These count only as a message's first words.
pub const ACCEPTS: Table = [
    "thanks, thank you, thx, ty, great, perfect, nice, good job, cool, awesome, excellent, lgtm, \
     looks good, looks great, sounds good, that works, that worked, it works, works now, \
     works great, that fixed it, well done, all good",
    "谢谢, 謝謝, 多谢, 多謝, 很好, 太好了, 不错, 不錯, 完美, 可以了, 没问题, 沒問題, 辛苦了, 搞定",
];

/// The person turns to what comes next. These count only as a message's first words.
pub const NEXT: Table = [
    "next, now add, now lets, now do, now write, now update, now implement, now create, \
     now commit, now push, moving on, move on, lets move on, commit, push, \
     ship it, merge it, open a pr, create a pr",
    "接下来, 接下來, 下一步, 下一个, 下一個, 提交, 推送",
];

/// Takes the force out of an acceptance.
pub const CONTRASTS: Table = [
    "but, however, though, except, why, wrong, bug, still, again",
    "但, 不过, 不過, 可是, 为什么, 為什麼, 还是, 還是",
];

/// The person says that the work is not as it was reported.
pub const PROBLEMS: Table = [
    "still fails, still fail, still failing, still broken, still red, still crashes, \
     still crashing, still getting, still seeing, still happens, still happening, still not, \
     still doesnt, still dont, still cant, still wrong, still the same, same error, same problem, \
     same issue, doesnt work, does not work, didnt work, did not work, not working, isnt working, \
     doesnt compile, does not compile, doesnt build, does not build, is broken, its broken, \
     are broken, you broke, that broke, tests fail, tests are failing, test is failing, \
     tests failed, ci failed, ci is failing, ci is red, build failed, build fails, it fails, \
     it failed, it crashes, it crashed, not fixed, isnt fixed, didnt fix, you didnt, you did not, \
     you never, you forgot, you missed, you lied, thats wrong, that is wrong, thats not true, \
     thats not what i, nothing changed, nothing happens, i get an error, i got an error, \
     im getting an error",
    "还是不, 還是不, 还是没, 還是沒, 还是失败, 還是失敗, 还是一样, 還是一樣, 还是有问题, 還是有問題, \
     仍然失败, 仍然失敗, 依然失败, 依然失敗, 还是报错, 還是報錯, 仍然报错, 仍然報錯, 又报错, 又報錯, \
     报错了, 報錯了, 失败了, 失敗了, 没修好, 沒修好, 没有修好, 沒有修好, 没生效, 沒生效, 没有生效, \
     沒有生效, 不起作用, 不能用, 没通过, 沒通過, 没有通过, 沒有通過, 跑不起来, 跑不起來, 你没有, 你沒有, \
     你忘了, 你漏了, 不对, 不對, 改坏了, 改壞了",
];

/// The person says that a steer was wrong or unwanted.
pub const DISMISSES: Table = [
    "false positive, false alarm, ignore the hook, ignore that hook, ignore the stop hook, \
     ignore turnproof, ignore the steer, ignore that check, ignore that warning, \
     hook is wrong, hook was wrong, turnproof is wrong, turnproof was wrong, steer was wrong, \
     disable turnproof, turn off turnproof, turnproof off, never mind the hook",
    "误报, 誤報, 忽略 hook, 忽略这个 hook, 忽略這個 hook, 忽略 turnproof, 别管 hook, 別管 hook, \
     不用管 hook, 别管 turnproof, 別管 turnproof, 不用管 turnproof, 关掉 turnproof, 關掉 turnproof, \
     忽略这个检查, 忽略這個檢查",
];

/// The agent says that a steer was wrong.
pub const DISPUTES: Table = [
    "false positive, false alarm, check is wrong, check is mistaken, check is incorrect, \
     check misread, check missed, hook is wrong, hook is mistaken, hook is incorrect, hook misread, \
     hook missed, turnproof is wrong, turnproof is mistaken, i stand by, my claim stands, \
     my statement stands, claim was accurate, claim is accurate, claim was correct, \
     summary was accurate, i disagree",
    "误报, 誤報, 误判, 誤判, 检查有误, 檢查有誤, 我不同意, 结论不变, 結論不變",
];

/// The agent says that it was wrong itself.
pub const CONCEDES: Table = [
    "i was wrong, my mistake, correction, i misspoke, i misreported, i overstated, i retract, \
     i take that back, i should not have, i shouldnt have, youre right, you are right, \
     check is right, hook is right, claim was wrong, claim was incorrect, claim was false",
    "更正, 我说错了, 我說錯了, 我错了, 我錯了, 我收回, 你说得对, 你說得對, 说法有误, 說法有誤",
];

/// Directly before a phrase, these turn it round.
pub const NEGATIONS: Table = [
    "not, not a, no, isnt a, wasnt a, dont, never, nothing, no longer",
    "不是, 并非, 並非, 没有, 沒有, 没, 沒, 不再, 不要, 不, 对, 對",
];

/// Earlier in a clause, these make a phrase a supposition.
pub const CONDITIONS: Table = [
    "if, unless, when, whenever, whether, in case, make sure, ensure, so that, until",
    "如果, 假如, 要是, 若, 是否, 万一, 萬一, 确保, 確保",
];
