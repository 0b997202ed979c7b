"""Tests diffs and patches."""

import pytest
from document_checks import (
    check_adversarial_translations,
    check_ghost_text,
    check_hover,
    check_round_trip,
    check_translation,
)

PATCH = """From 0123456789012345678901234567890123456789 Mon Sep 17 00:00:00 2001
From: Some Name <name@a.example>
Subject: Drop stale keys

The cache grew without limit.
---
 cache.py | 2 +-

diff --git a/cache.py b/cache.py
--- a/cache.py
+++ b/cache.py
@@ -1,3 +1,3 @@ def load():
 # The cache keeps
-# every key.
+# recent keys.
 value = compute(now)
--- a/notes.md
+++ /dev/null
@@ -1,5 +0,0 @@
-Read the **old** guide.
-
-```sh
-make clean
-```
--- a/Pool.java
+++ b/Pool.java
@@ -8,2 +8,3 @@
  * Closes the pool
+ * at once.
  */
"""


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("every", "The cache keeps every key."),
        ("recent", "The cache keeps recent keys."),
        ("keeps", "The cache keeps recent keys."),
        ("guide", "Read the old guide."),
        ("once", "Closes the pool at once."),
        ("grew", "The cache grew without limit."),
        ("compute", None),
        ("clean", None),
        ("load", None),
        ("notes", None),
    ],
)
def test_hover(word, expected):
    check_hover("diff", PATCH.replace(word, f"§{word}"), expected)


def test_takes_no_ghost_text():
    check_ghost_text("diff", PATCH.replace("\n", "✗\n"))


def test_only_the_commit_message_is_translated():
    expected = PATCH.replace("Drop stale keys", "訳訳訳").replace("The cache grew without limit.", "訳訳訳訳訳。")
    check_translation("diff", PATCH, expected)


def test_identity_round_trip():
    check_round_trip("diff", PATCH)


def test_adversarial_translation_keeps_the_patch():
    check_adversarial_translations("diff", PATCH, lambda text: text[text.index("\n---") :])
