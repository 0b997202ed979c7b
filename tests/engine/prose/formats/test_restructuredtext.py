"""Tests reStructuredText, with docutils as the reference parser."""

import pytest
from document_checks import (
    check_adversarial_translations,
    check_ghost_text,
    check_hover,
    check_round_trip,
    check_translation,
)
from docutils import nodes
from docutils.core import publish_doctree

DOCUMENT = r"""=====
Usage
=====

Open the *main* file with ``load()``. See `the guide <https://a.example>`_ and `Next steps`_ for details::

    make all

Next steps
----------

- Read the `manual`_ and the faq_ first [1]_.
- Call :code:`save` with |name| in /usr/my_dir.

  1. Keep **all old keys** here.

.. note:: Close the file.

   Then wait.

.. code:: text

   print(some words)

:Returns: The new key.

term
   The meaning of it.

.. _manual: https://b.example
.. _faq: https://c.example
.. |name| replace:: tool
.. [1] It is short.
"""


def parse_structure(source):
    document = publish_doctree(source, settings_overrides={"report_level": 2, "warning_stream": False})
    return [
        (node.tagname, node.get("refuri"), node.astext() if node.tagname.startswith("literal") else "")
        for node in document.findall(nodes.Element)
        if node.tagname != "target"
    ]


@pytest.mark.parametrize(
    ("marked_source", "expected"),
    [
        ("Use :func:`os.open` to §open it.", "Use `os.open` to open it."),
        ("See `the §guide <https://a.example>`_ for\ndetails::\n\n  code", "See the guide for details:"),
        ("See :ref:`the §notes <label>` and name_ [#a]_ for |tool|.", "See the notes and `name_` for `tool`."),
        ("Title\n=====\nThe §body.", "The body."),
        ("term\n   The §meaning\n   of it.", "The meaning of it."),
        (":param key: The §old\n    key.\n:type key: str", "The old key."),
        (":type key: §list of str", None),
        ("-v, --verbose  Print §more.\n-q  Print less.", "Print more."),
        (".. versionadded:: 1.2\n   The §flag is new.", "The flag is new."),
        (".. function:: open(§path)\n\n   Open it.", None),
        (".. function:: open(path)\n\n   §Open it.", "Open it."),
        (".. figure:: a.png\n   :alt: §some words\n", None),
        (".. toctree::\n\n   §getting started", None),
        (".. A §comment\n   here", None),
        ("Run::\n\n  a\n\n  some §code", None),
        ("+------+-----+\n| The  | One |\n| §key  | car |\n+------+-----+", "The key"),
        ("====  =======\nName  The §key\n====  =======", "The key"),
    ],
)
def test_hover(marked_source, expected):
    check_hover("rst", marked_source, expected)


@pytest.mark.parametrize(
    "marked_source",
    [
        "a✓\n\n.. code-block:: c✗\n\n   b✗\n\n   c✗\n\nd✓",
        "- a::\n\n    b✗\n\n  c✓",
        ".. _a: b✗\n\n.. image:: c✗\n   :alt: d✗\n\ne✓",
    ],
)
def test_ghost_text(marked_source):
    check_ghost_text("rst", marked_source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "Use :func:`os.open` to open it. See `the guide <https://a.example>`_ for details::\n\n  code\n",
            "訳\\ :func:`os.open`\\ 訳訳訳。訳\\ `訳訳 <https://a.example>`__\\ 訳訳::\n\n  code\n",
        ),
        ("===\nA b\n===\n", "====\n訳訳\n====\n"),
        ("Keep *it* now [1]_ here.\n", "訳\\ *訳*\\ 訳 [1]_\\ 訳。\n"),
        ("Setup\n-----\n\nSee `Setup`_.\n", ".. _`Setup`:\n\n訳\n-----\n\n訳\\ `訳 <Setup_>`__。\n"),
        ("Open https://a.example now.\n", "訳\\ https://a.example\\ 訳。\n"),
        ("====  ====\nName  Type\n====  ====\n\nKeep it.\n", "====  ====\nName  Type\n====  ====\n\n訳訳。\n"),
    ],
)
def test_translation(source, expected):
    check_translation("rst", source, expected)


def test_identity_round_trip():
    check_round_trip("rst", DOCUMENT)


def test_adversarial_translation_keeps_structure():
    check_adversarial_translations("rst", DOCUMENT, parse_structure)
