"""Tests HTML, XML, Vue and Svelte."""

from html.parser import HTMLParser

import pytest
from document_checks import (
    check_adversarial_translations,
    check_ghost_text,
    check_hover,
    check_round_trip,
    check_translation,
)

DOCUMENT = r"""<!DOCTYPE html>
<html>
<head><title>A short report</title><style>p { color: red }</style></head>
<body>
<h1 class="a > b">Getting started</h1>
<p>Open the <em>main</em> file with <code>load()</code> &amp; wait. Read <a href="a.html">the <b>new</b> manual</a>.</p>
<ul><li>Keep {{ count }} keys.<li>Drop <img src="a.png"> the rest.<br>Then stop.</ul>
<pre>make clean install</pre>
<!-- Check this. -->
<script>let text = "<p>some words</p>";</script>
</body>
</html>
"""


class EventRecorder(HTMLParser):
    def __init__(self):
        super().__init__()
        self.events = []

    def handle_starttag(self, tag, attrs):
        self.events.append(self.get_starttag_text())

    def handle_endtag(self, tag):
        self.events.append(tag)

    def handle_comment(self, data):
        self.events.append(data)


def parse_structure(source):
    recorder = EventRecorder()
    recorder.feed(source)
    return [*recorder.events, source.count("{"), source.count("make clean"), source.count("some words")]


@pytest.mark.parametrize(
    ("marked_source", "expected"),
    [
        ("<p>\nThe §server closes the\nconnection.\n</p>", "The server closes the connection."),
        ("<p>One</p><p>The §key</p><p>Two</p>", "The key"),
        ('<p>Use <code>a&lt;b</code> §and <a\n href="b">the page</a>.</p>', "Use `a<b` and the page."),
        ("<pre>\n\nsome <b>§code</b></pre>", None),
        ("<script>some(§code)</script>", None),
        ("<style>a { §color: red }</style>", None),
        ('<div title="some\n§words">', None),
        ('<p translate="no">Some §name</p>', None),
        ('<a href="a">Home</a>\n<a href="b">§About us</a>', "About us"),
        ("<script>\n// The §key is old.\n</script>", "The key is old."),
        ("{% if §user %}", None),
    ],
)
def test_hover(marked_source, expected):
    check_hover("html", marked_source, expected)


@pytest.mark.parametrize(
    "marked_source",
    [
        '<p class="a✗">b✓ <code>c✗</code> d✓</p><pre>\ne✗</pre>f✓<script>g✗ // h✓\n</script>',
        "<style>i✗</style><!-- j✓ --><di✗v>",
    ],
)
def test_ghost_text(marked_source):
    check_ghost_text("html", marked_source)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "<p>Keep <b>old keys</b> &amp; <code>x</code>.</p>\n<!-- A note -->",
            "<p>訳<b>訳訳</b>&amp;<code>x</code>。</p>\n<!-- A note -->",
        ),
        ('<meta charset="iso-8859-1"><p>Go</p>', '<meta charset="iso-8859-1"><p>&#35379;</p>'),
    ],
)
def test_translation(source, expected):
    check_translation("html", source, expected)


def test_identity_round_trip():
    check_round_trip("html", DOCUMENT)


def test_adversarial_translation_keeps_structure():
    check_adversarial_translations("html", DOCUMENT, parse_structure)


@pytest.mark.parametrize(
    ("language", "source", "expected"),
    [
        (
            "vue",
            '<template><p v-if="a > b">Keep {{ a }} here.</p></template>',
            '<template><p v-if="a > b">訳{{ a }}訳。</p></template>',
        ),
        ("vue", "<script>\n// A note\nrun(now)\n</script>\n", "<script>\n// 訳訳\nrun(now)\n</script>\n"),
        (
            "svelte",
            "{#if a < b}<p on:click={() => go()}>Keep {a} here.</p>{/if}",
            "{#if a < b}<p on:click={() => go()}>訳{a}訳。</p>{/if}",
        ),
        (
            "xml",
            "<a><name>Some name</name><para>Keep <literal>x</literal>.</para></a>",
            "<a><name>Some name</name><para>訳<literal>x</literal>。</para></a>",
        ),
    ],
)
def test_translation_of_dialects(language, source, expected):
    check_translation(language, source, expected)


def test_xml_data_is_hoverable_without_ghost_text():
    check_hover("xml", "<string>The §key is old.</string>", "The key is old.")
    check_ghost_text("xml", "<a><scope>b✗</scope><description>c✓</description><![CDATA[d✗]]></a>")
