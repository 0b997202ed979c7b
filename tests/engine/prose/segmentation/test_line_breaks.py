"""Tests which line breaks end a sentence. `⟦` and `⟧` enclose each expected sentence."""

import pytest
from marked_sentences import check_sentences


@pytest.mark.parametrize(
    "marked_source",
    [
        "⟦Best,⟧\n⟦Mark⟧",
        "⟦I will look at it tomorrow⟧\n⟦Kind regards,⟧\n⟦Priya Nair⟧\n⟦Head of Support⟧\n⟦Example Ltd.⟧",
        "⟦Mark Brown⟧\n⟦Senior Engineer⟧\n⟦Acme Inc.⟧\n⟦mark@example.com⟧",
        "⟦Thanks again,⟧\n⟦ken⟧",
        "⟦Hi Taro,⟧\n⟦Thanks for the patch.⟧",
        "⟦Dear Dr. Ito,⟧\n⟦the build is green again.⟧",
        "⟦Hello all⟧\n⟦Jenkins is down.⟧",
        "⟦Alice,⟧\n⟦Could you review this?⟧",
        "⟦Version: 1.2.3⟧\n⟦OS: Ubuntu 22.04⟧\n⟦Expected: no crash⟧",
        "⟦Actual result: the window closes⟧\n⟦Expected result: it stays open⟧",
        "⟦browser: the latest one⟧\n⟦result: a blank page⟧",
        "⟦Steps to reproduce:⟧\n⟦Launch the editor⟧\n⟦Paste a long line⟧",
        "⟦Fixed the crash on exit⟧\n⟦Added a dark theme⟧\n⟦Windows builds are signed⟧",
        "⟦Usage⟧: deploy.sh [-f] <env>\n  -f   ⟦force the upload⟧\n  -n   ⟦do nothing⟧",
        "  -o, --output=FILE  ⟦write the result to\n        the given file⟧\n  -q  ⟦print nothing⟧\n⟦done⟧",
        "⟦-f force the upload⟧\n⟦-n do nothing⟧",
        "⟦Commands:⟧\n  start    ⟦run the server⟧\n  stop     ⟦end the server⟧",
        "2026-01-02 10:00:01 INFO ⟦server started⟧\n2026-01-02 10:00:02,120 ERROR [db] ⟦connection lost⟧\n⟦any idea?⟧",
        "⟦10:01 alice joined⟧\n⟦10:02 bob left⟧",
        "[WARN] ⟦disk is almost full⟧\n[ERROR] ⟦write failed⟧",
        "Jan  2 10:00:01 host sshd[42]: ⟦session opened⟧\nJan  2 10:00:09 host sshd[42]: ⟦session closed⟧",
        (
            '⟦It fails⟧\nTraceback (most recent call last):\n  File "pool.py", line 12, in close\n'
            "    self._lock.acquire()\n⟦RuntimeError: the pool is closed⟧"
        ),
        "⟦TypeError: x is not a function⟧\n    at run (app.js:3:9)\n    at a.B.c(B.java:12)",
        "⟦a.BatchException: the job failed⟧\n⟦Caused by: a.IOException: the disk is full⟧",
        "⟦I ran this⟧\n$ make install\n⟦error: no such target⟧",
        "⟦We can either⟧\na) ⟦keep the old format, or⟧\nb) ⟦convert every file⟧",
        "(i) ⟦open the file⟧\n(ii) ⟦read the header⟧",
    ],
)
def test_ends_sentence_at_line_break(marked_source: str) -> None:
    check_sentences("plaintext", marked_source)


@pytest.mark.parametrize(
    "text",
    [
        "The patch was reviewed by\nMark Brown last week.",
        "Yesterday I met\nMark at the office.",
        "We asked our colleague\nAlice to review the patch before the release.",
        "The nightly job copies every table from the old cluster into the new\nPostgreSQL database",
        "When the build fails again\nI will revert the change.",
        "However,\nMark disagrees.",
        "Thanks to the new cache,\nLinux builds are faster.",
        "The Python Software Foundation and Red\nHat pay for the servers.",
        "To overwrite the file, pass the\n--force option.",
        "The result of max(x,\ny) is stored.",
        "The job starts at\n10:30:00 every day.",
        "It works like this in\nPython: the file is closed.",
        "The function raises\nValueError when the key is stale.",
    ],
)
def test_joins_wrapped_lines(text: str) -> None:
    check_sentences("plaintext", f"⟦{text}⟧")
