import random
from itertools import pairwise

import pytest

from seqassist.engine.translation.preprocessing.literals import find_literals
from seqassist.engine.translation.preprocessing.masking import mask_sentence_pair


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Run `make test` or ``a ` b``.", ["`make test`", "``a ` b``"]),
        (
            'See https://example.com/a_(b), or "http://example.org".',
            ["https://example.com/a_(b)", "http://example.org"],
        ),
        ("Use us-east-1 or ap-northeast-1a.", ["us-east-1", "ap-northeast-1a"]),
        ("Write to team@example.com.", ["team@example.com"]),
        (
            r"Edit /etc/hosts, ./run, src/main.rs or C:\Users\me.",
            ["/etc/hosts", "./run", "src/main.rs", r"C:\Users\me"],
        ),
        ("Call read_file(path), os.path.join() or getName.", ["read_file(path)", "os.path.join()", "getName"]),
        ("Pass --dry-run or -v, and set $HOME in .profile.", ["--dry-run", "-v", "$HOME", ".profile"]),
        ("Found %d of %(total)s in {name} and ${dir}", ["%d", "%(total)s", "{name}", "${dir}"]),
        ("Use UTF-8 on x86 with C++ since v1.2.", ["UTF-8", "x86", "C++", "v1.2"]),
        ("In 2019, 50% paid $1,200.50 by 10:30.", ["2019", "50", "1,200.50", "10:30"]),
        ("It has 2.5 million users and 1.23 billion rows.", ["250万", "12億3000万"]),
        ("Use **read/write** or client/server mode at $5/month, 9:30/10:30.", ["5", "9:30", "10:30"]),
        ("Stop if n != 0, a.size() == b or i < 10, w/ care.", ["n != 0", "a.size() == b", "i < 10"]),
        ("Open Settings > Privacy if it is > 2, or use the == sign.", ["2"]),
        ("""Type 'y' or “make clean”, then enter "Exit.\"""", ["y", "make clean", "Exit"]),
        ('Set the mode to "fast", "safe" or "off" on the "main" branch.', ["fast", "safe", "off", "main"]),
        ('It returns "ok" for a folder named "Old mail".', ["ok", "Old mail"]),
        ("""A "simple" fix isn't 'free', so click the "Save" option and say "thank you".""", []),
        ('Run AFL++ or g++ on <a href="b">it</a>.', ["AFL++", "g++", '<a href="b">', "</a>"]),
        ("Run `make\ntest` or `make all`.", ["`make\ntest`", "`make all`"]),
        ("Pass *args, **kwargs or a*b to ** and [a-z][0-9]+.", ["*args", "**kwargs", "a*b", "**", "[a-z][0-9]+"]),
        ("Say こんにちは 🙂", ["こんにちは", "🙂"]),
        ("A well-known U.S. café, e.g. this one, reads and/or writes URLs - don’t wait...", []),
    ],
)
def test_literals_are_found(text, expected):
    assert [literal.text for literal in find_literals(text)] == expected


@pytest.mark.parametrize(
    "literal",
    r"""src/ node_modules/left-pad lib/api refs/heads origin/main .github/workflows text/html src\main *.py **/*.ts
    src/*.c v2/api @scope/tool owner/repo#12 #123 www.example.com/a?b=1 example.com/a/b?x=1&y=2#z localhost:8080/api
    git@example.com:a/b.git $HOME/bin %APPDATA%\tool Ctrl+Shift+P 1.2.3-beta.1 0xFF 2024-01-02 x86_64-linux-gnu
    3fa85f64-5717-4562-b3fc-2c963f66afa6 rows[0] a.rows[1].size Vec<T> MODE=fast
    one/two/three git/1.7.1 guide/INDEX.MD""".split(),
)
def test_literal_containing_symbols_is_not_split(literal):
    for text in (f"See {literal} now.", f"See {literal}.", f"({literal}), too"):
        assert [found.text for found in find_literals(text)] == [literal]


def test_literals_are_disjoint_and_match_their_spans():
    rng = random.Random(0)
    parts = [*"/\\=:.-_*#@$%[]<>`{} ", " ", "src", "a", "Vec", "T", "12", "2024", "é", "語", "http://"]
    for _ in range(3000):
        text = "".join(rng.choices(parts, k=14))
        literals = find_literals(text)
        assert all(first.end <= second.start for first, second in pairwise(literals)), text
        assert all(literal.text and literal.text == text[literal.start : literal.end] for literal in literals), text


def test_sentence_pair_masks_only_shared_literals():
    source, target = mask_sentence_pair("Add 1 to `n` 3 times in 12 steps.", "12ステップで`n`に1を三回足します。")
    assert [literal.text for literal in source.literals] == ["1", "`n`", "12"]
    assert [target.text[literal.start : literal.end] for literal in target.literals] == ["12", "`n`", "1"]
