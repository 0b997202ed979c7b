"""A label is removed from the model's input, and no word of prose is removed with it."""

import pytest
from lsp_client import get_end_position


@pytest.mark.parametrize(
    ("label", "sentence"),
    [
        ("@throws {RouteError}", "No route matches the path."),
        ("@throws {RouteError} -", "No route matches the path."),
        ("@throws {@link RouteError}", "No route matches the path."),
        ("@throws RouteError", "No route matches the path."),
        ("@throws IOException", "if the file is missing."),
        ("@throws Timeout", "when the server is slow."),
        ("@throws", "No route matches the path."),
        ("@throws", "If I close the file."),
        ("@throws", "Only if the file is missing."),
        ("@throws", "when the file is missing."),
        ("@exception {Error}", "Nothing was found."),
        ("@exception", "Nothing was found."),
        ("\\throws std::bad_alloc", "No memory is left."),
        ("\\throw", "No memory is left."),
        ("@retval -1", "No memory is left."),
        ("@retval NULL", "No memory is left."),
        ("@retval {number}", "No memory is left."),
        ("@retval", "Zero means success."),
        ("@param {string} key", "No spaces are allowed."),
        ('@param {string} [key="a b"]', "No spaces are allowed."),
        ("@param {string}", "Name of the user."),
        ("@param key", "the name of the user."),
        ("@param a", "first operand of the sum."),
        ("@param Key", "the name of the user."),
        ("@param", "The name of the user."),
        ("@param int $key", "No spaces are allowed."),
        ("@param price", "$5 is the minimum."),
        ("@param count", "# of items in the list."),
        ("\\param[in] key", "No spaces are allowed."),
        ("@tparam Key", "type of the keys."),
        ("@returns {boolean}", "No error means true."),
        (":raises RouteError:", "No route matches the path."),
        (":raises:", "No route matches the path."),
        (".. note::", "3 files are kept."),
        (".. deprecated:: 3.1", "Use the new function."),
        ("TODO", "remove the old function."),
        ("", "TODO comments are ignored."),
        ("", "TODO.md lists the tasks."),
    ],
)
def test_label_is_removed_and_sentence_is_whole(client, label, sentence):
    assert get_sources(client, f"{label} {sentence}".strip()) == [sentence]


@pytest.mark.parametrize("tag", ["@return", "@deprecated"])
def test_inline_tag_after_a_label_is_not_a_type(client, tag):
    assert get_sources(client, tag + " {@code null} is the default.") == ["`null` is the default."]


def get_sources(client, comment):
    """Return the sentences that the server translates for the documentation comment `comment`."""
    text = f"/**\n * {comment}\n */"
    document = {"uri": "untitled:labels"}
    client.open_uri(document["uri"], text, "java")
    response = client.request(
        "seqassist/translate",
        textDocument=document,
        range={"start": get_end_position(""), "end": get_end_position(text)},
    )
    return [sentence["source"] for sentence in response["sentences"]]
