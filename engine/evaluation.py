"""Evaluates a model through the same runtime that serves it."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from seqassist.engine.completion.completer import Completer
from seqassist.engine.corpora.document_reader import DOCUMENT_SUFFIXES, read_documents
from seqassist.engine.corpora.file_access import find_files
from seqassist.engine.corpora.pair_reader import PAIR_SUFFIXES, read_pairs
from seqassist.engine.corpora.records import SentencePair
from seqassist.engine.errors import SeqassistError
from seqassist.engine.text.unicode import encode_utf8
from seqassist.engine.translation.translator import Translator


def load_documents(paths: Sequence[Path], encoding: str | None = None) -> Iterator[str]:
    """Yield the documents under `paths`, decoded as `encoding`."""
    return (document for file in find_files(paths, DOCUMENT_SUFFIXES) for document in read_documents(file, encoding))


def load_pairs(paths: Sequence[Path], encoding: str | None = None) -> list[SentencePair]:
    """Return the sentence pairs under `paths`, decoded as `encoding`."""
    return [pair for file in find_files(paths, PAIR_SUFFIXES) for pair in read_pairs(file, encoding)]


def evaluate_completion(completer: Completer, documents: Iterable[str]) -> dict[str, float]:
    """Return the bits per byte and the perplexity of `completer` on `documents`, keyed by metric name."""
    total_bits = 0.0
    token_count = 0
    byte_count = 0
    for document in filter(None, documents):
        document_bits, document_token_count = completer.surprise(document)
        total_bits += document_bits
        token_count += document_token_count
        byte_count += len(encode_utf8(document))
    if not token_count:
        raise SeqassistError("there is no text to evaluate on")
    return {"bits per byte": total_bits / byte_count, "perplexity": 2 ** (total_bits / token_count)}


def compute_chrf(hypotheses: Sequence[str], references: Sequence[str]) -> float:
    """Return the corpus-level chrF of `hypotheses` against `references`, from 0 to 100."""
    import sacrebleu

    return sacrebleu.corpus_chrf(hypotheses, [references]).score


def evaluate_translation(translator: Translator, pairs: Sequence[Sequence[str]]) -> dict[str, float]:
    """Return the chrF and BLEU of `translator` on the English-Japanese `pairs`, keyed by metric name."""
    import sacrebleu

    if not pairs:
        raise SeqassistError("there are no sentence pairs to evaluate on")
    english, japanese = zip(*pairs, strict=True)
    hypotheses = [result.translation for result in translator.translate_all(english)]
    # BLEU needs word segmentation, and the standard MeCab dictionary is too large to be a dependency.
    has_mecab = find_spec("MeCab") and find_spec("ipadic")
    bleu_name = "BLEU" if has_mecab else "BLEU over characters"
    bleu_tokenizer = "ja-mecab" if has_mecab else "char"
    return {
        "chrF": compute_chrf(hypotheses, japanese),
        bleu_name: sacrebleu.corpus_bleu(hypotheses, [japanese], tokenize=bleu_tokenizer).score,
    }
