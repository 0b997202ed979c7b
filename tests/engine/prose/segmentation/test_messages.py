"""Tests sentence boundaries in mail, issues, chat and commit messages. `⟦` and `⟧` enclose each expected sentence."""

import pytest
from marked_sentences import check_sentences


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        ("plaintext", "⟦Thanks for your help,⟧\n⟦Nadia⟧"),
        ("plaintext", "⟦Thanks for looking into this!⟧\n⟦Omar⟧"),
        ("plaintext", "⟦Have a great weekend,⟧\n⟦Lena⟧"),
        ("plaintext", "⟦Thanks & Regards,⟧\n⟦Ravi Kumar⟧"),
        ("plaintext", "⟦Best regards, Hana⟧\n⟦Platform Team⟧"),
        ("plaintext", "⟦Regards⟧\n⟦Tomás Ruiz, PhD⟧\n⟦Director, Research Computing⟧\n⟦Tel: +1 555 0100⟧"),
        ("plaintext", "⟦Jo Park⟧\n⟦Software engineer at Example⟧\n⟦Sent from my phone⟧"),
        ("mail", "⟦That works for me⟧\n-- \n⟦Ines Costa | Staff Engineer⟧\n⟦Example GmbH⟧"),
        ("plaintext", "⟦See you on Monday⟧\n- ⟦Tom⟧"),
        ("plaintext", "⟦Hi Tanaka-san,⟧\n⟦sorry for the delay.⟧"),
        ("plaintext", "⟦Dear Sir or Madam,⟧\n⟦I am writing about my invoice.⟧"),
        ("plaintext", "⟦Dear hiring manager,⟧\n⟦I would like to apply.⟧"),
        ("plaintext", "⟦Dear members of the committee,⟧\n⟦Please find the report attached.⟧"),
        ("plaintext", "⟦Hi Ann, Bob and Carl,⟧\n⟦the room has changed.⟧"),
        ("plaintext", "⟦Hi Ann and the rest of the team,⟧\n⟦We shipped it.⟧"),
        ("plaintext", "⟦Team,⟧\n⟦Redis is down again.⟧"),
        ("plaintext", "⟦Hey folks 👋⟧\n⟦quick question about the cache⟧"),
        ("mail", "⟦On Tue, 3 Mar 2026 at 09:14, Ann Lee wrote:⟧\n> ⟦can you rebase\n> this one?⟧\n⟦Done.⟧"),
    ],
)
def test_separates_greetings_and_signatures(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        ("plaintext", "⟦Node.js version: 26.1⟧\n⟦npm version: 12.0⟧\n⟦macOS version: 16⟧"),
        (
            "plaintext",
            (
                "⟦Environment: staging⟧\n⟦What I expected to happen: the job finishes⟧\n"
                "⟦What happened instead: it hangs⟧"
            ),
        ),
        ("plaintext", "⟦Severity: high⟧\n⟦Workaround: none that I know of⟧\n⟦Affected versions: all⟧"),
        ("plaintext", "⟦Shell: zsh⟧\n⟦Reproducible: yes, always was⟧\n⟦Regression: no⟧"),
        ("plaintext", "⟦Q: Does it work offline?⟧\n⟦A: Yes, it does.⟧"),
        ("plaintext", "⟦Room: A⟧\n⟦Time: noon⟧"),
        ("plaintext", "⟦alice: is the build broken⟧\n⟦bob: yes since noon⟧\n⟦alice: ok⟧"),
        ("plaintext", "⟦<alice> is the build broken⟧\n⟦<bob> yes since noon⟧"),
        ("plaintext", "⟦[10:02 AM] Ann: pushed the fix⟧\n⟦[10:03 AM] Bob: looking now⟧"),
        (
            "git-commit",
            (
                "⟦Reject empty names⟧\n\n⟦The parser accepted them and crashed later⟧\n⟦Fixes #412⟧\n"
                "Signed-off-by: A B <a@example.com>"
            ),
        ),
        ("git-commit", "⟦Bump the limit⟧\n\n⟦Closes #12⟧\n⟦Refs #14⟧\n⟦Resolves #15⟧"),
        (
            "git-commit",
            ("⟦Drop the flag⟧\n\n⟦BREAKING CHANGE: the flag is gone and callers need to\nset the variable instead.⟧"),
        ),
        (
            "git-commit",
            (
                "⟦Speed up the scan⟧\n\n⟦The old code walked the tree twice, which made startup slow on large\n"
                "Windows checkouts.⟧ ⟦Walk it once.⟧"
            ),
        ),
        (
            "git-commit",
            (
                "⟦Fix the lock order⟧\n\n⟦This reverts the behaviour that was first introduced back in commit\n"
                '1a2b3c4d ("Add the pool").⟧'
            ),
        ),
    ],
)
def test_separates_fields_chat_messages_and_trailers(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        (
            "plaintext",
            ("⟦usage⟧: tool [-h] [--out OUT]\n            [--jobs N] path\n⟦tool: error: the path is required⟧"),
        ),
        ("plaintext", "⟦Usage⟧: backup SOURCE DEST\n⟦Copy a tree to another disk.⟧"),
        (
            "plaintext",
            (
                "⟦Options:⟧\n  -j N, --jobs N  ⟦number of workers⟧\n  --dry-run\n      ⟦print the plan only⟧\n"
                "  --quiet\n      ⟦print nothing⟧"
            ),
        ),
        ("plaintext", "⟦INFO: loading the index⟧\n⟦ERROR: the index is corrupt⟧"),
        ("plaintext", '⟦level=info msg="starting the server"⟧\n⟦level=error msg="bind failed"⟧'),
        ("plaintext", "01/03/2026 10:00:01 ⟦job started⟧\n01/03/2026 10:00:09 ⟦job failed⟧"),
        ("plaintext", "⟦E: Unable to locate package foo⟧\n⟦W: Some index files failed to download⟧"),
        ("plaintext", "⟦bash: foo: command not found⟧\n⟦make: *** no rule to make target⟧"),
        ("plaintext", "⟦FAILED tests/test_a.py::test_x - assert 1 == 2⟧\n⟦FAILED tests/test_a.py::test_y - timed out⟧"),
        (
            "plaintext",
            (
                "⟦error[E0382]: borrow of moved value⟧\n --> src/main.rs:4:9\n"
                "⟦note: the value was moved here⟧\n⟦help: consider cloning it⟧"
            ),
        ),
        (
            "plaintext",
            (
                "⟦Error: cannot find the module⟧\n    at Object.<anonymous> (/app/a.js:1:1)\n"
                "    at /app/b.js:2:3\n    at Array.map (<anonymous>)\n    at node:internal/main:3:1"
            ),
        ),
        (
            "plaintext",
            (
                "⟦System.IO.IOException: the pipe is broken⟧\n"
                "   at App.Worker.Run(String name) in C:\\src\\Worker.cs:line 42\n   at App.Program.Main()"
            ),
        ),
        ("plaintext", "⟦I retried the deployment twice from my own laptop and got this⟧\n⟦error: no such host⟧"),
    ],
)
def test_separates_program_output(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        ("plaintext", "⟦It takes approx. 5 min. on my laptop.⟧ ⟦That is fine.⟧"),
        ("plaintext", "⟦She has a Ph.D. in physics.⟧ ⟦Ask her.⟧"),
        ("plaintext", "⟦Call me at ext. 204 before Thurs. afternoon.⟧"),
        ("plaintext", "⟦We moved to .NET 10.⟧ ⟦.NET 8 is unsupported.⟧"),
        ("plaintext", "⟦I tried v2.1.⟧ ⟦v2.2 has the same bug.⟧"),
        ("plaintext", "⟦Please cc me on the PR.⟧ ⟦npm is still broken.⟧"),
    ],
)
def test_distinguishes_abbreviations_from_terminators(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        (
            "plaintext",
            (
                "⟦After the upgrade we noticed that every request routed through our\n"
                "Frankfurt gateway takes twice as long.⟧"
            ),
        ),
        (
            "plaintext",
            ("⟦I talked to the people who maintain the billing service and they think\nOctober is realistic.⟧"),
        ),
        ("plaintext", "⟦The daemon logs a line that starts with the word\nERROR whenever the disk is full.⟧"),
        (
            "plaintext",
            ("⟦There is only one thing that I would still change before we merge this\nPR: the name of the flag.⟧"),
        ),
        (
            "plaintext",
            (
                "⟦If the server is slow to respond, the client eventually reports a generic\n"
                "error: nothing more is logged.⟧"
            ),
        ),
        (
            "plaintext",
            ("⟦I would like to send the whole infrastructure group my very warmest\nthanks\nfor the migration.⟧"),
        ),
        ("plaintext", "⟦We tested the installer on three systems last week, namely Debian,\nFedora and Arch.⟧"),
        (
            "plaintext",
            ("⟦The release is blocked until somebody with admin rights re-enables GitHub\nActions for the fork.⟧"),
        ),
        ("plaintext", "⟦Thanks for the report, which I forwarded to Ann,\nBob and Carl.⟧"),
        ("plaintext", "⟦Thanks to the work of Ann,\nBob Stone\nand others, it builds.⟧"),
        ("plaintext", "⟦Hello messages carry the version,\nwhich the peer checks.⟧"),
        (
            "plaintext",
            ("  ⟦The command refuses to overwrite a file unless you also give\n  --force\n  on the command line.⟧"),
        ),
        ("plaintext", "- ⟦The command overwrites an existing file only when given\n  --force\n  on the command line.⟧"),
        ("plaintext", "⟦The outage began on\n01/03/2026 10:00:01 and lasted an hour.⟧"),
        ("plaintext", "⟦<name> is replaced by the user's login and\n<host> by the machine name.⟧"),
        (
            "plaintext",
            ("⟦<name> is replaced by the login of the current user, whereas the placeholder\n<host> stays as it is.⟧"),
        ),
    ],
)
def test_joins_wrapped_prose(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)


@pytest.mark.parametrize(
    ("language", "marked_source"),
    [
        ("plaintext", "⟦The build only breaks when the distribution's packaging scripts add\n-Werror⟧"),
        ("plaintext", "⟦The build breaks if you add\n-Wall\nto the flags.⟧"),
        ("plaintext", "⟦To see the warning, add\n-Wextra⟧"),
        ("plaintext", "⟦Give the JVM more stack space by passing\n-Xss⟧"),
        ("plaintext", "⟦To delete the whole tree in PowerShell just append\n-Recurse⟧"),
        ("plaintext", "⟦I will send the numbers tomorrow⟧\n⟦-Walter⟧"),
        ("plaintext", "⟦Please pass this on to your team⟧\n⟦-Dana⟧"),
        ("plaintext", "⟦Sorry for the noise⟧\n⟦-Wendy⟧"),
        ("plaintext", "⟦Merge it when the tests pass⟧\n⟦-Xavier⟧"),
    ],
)
def test_distinguishes_options_from_sign_offs(language: str, marked_source: str) -> None:
    check_sentences(language, marked_source)
