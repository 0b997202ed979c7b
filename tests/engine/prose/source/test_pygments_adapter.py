"""Tests the adapter's dependency on the local variables of a Pygments generator."""

from pygments.lexer import RegexLexer
from pygments.lexers import get_lexer_by_name

from seqassist.engine.prose.source.pygments_adapter import ROOT_STATE_STACK, iterate_tokens


def test_pygments_generator_frame_exposes_statestack_and_pos() -> None:
    stream = RegexLexer.get_tokens_unprocessed(get_lexer_by_name("python"), "a = 1\n", ROOT_STATE_STACK)
    next(stream)
    frame_locals = stream.gi_frame.f_locals
    message = "RegexLexer.get_tokens_unprocessed changed its gi_frame.f_locals: update _read_state_stack"
    assert frame_locals.get("statestack") == ["root"], message
    assert frame_locals.get("pos") == 0, message


def test_state_stack_resumes_lexing_inside_string_literal() -> None:
    lexer = get_lexer_by_name("python")
    source = 'a = """\n# text\n"""\n'
    offset = source.index("#")
    token = next(token for token in iterate_tokens(lexer, source, ROOT_STATE_STACK) if token.start == offset)
    assert not next(iterate_tokens(lexer, source[offset:], token.state_stack)).is_comment
    assert next(iterate_tokens(lexer, source[offset:], ROOT_STATE_STACK)).is_comment
