#!/usr/bin/env python3
"""Build assets/gloss/gloss.tsv from three dictionaries, keeping the senses that occur in a parallel corpus.

    python build_dictionary.py LEXICON_DIRECTORY PAIRS_DIRECTORY OUTPUT.tsv

LEXICON_DIRECTORY contains ejdict, freedict and edict-common as `english<TAB>japanese` files. A sense is ranked by how
much more often it occurs in the translation of a sentence with the word than in that of any sentence.
"""

import argparse
import random
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from seqassist.engine.corpora.file_access import find_files
from seqassist.engine.corpora.pair_reader import PAIR_SUFFIXES, read_pairs
from seqassist.engine.text.lexicon import find_base_forms

MAX_SENSES_PER_WORD = 4
MAX_SENTENCES_PER_WORD = 120
BACKGROUND_SENTENCE_COUNT = 600
CORPUS_SAMPLE_FRACTION = 0.35
MIN_CANDIDATE_SCORE = 0.05
MIN_RANKING_SCORE = 0.02  # Senses with a lower score keep their dictionary order.
MIN_BASE_FORM_SCORE = 0.08
ARTICLES = ("a", "an", "the")  # A short entry cannot explain these, nor single letters or contractions.
HEADWORD_PATTERN = re.compile(r"[A-Za-z]+(?:'[a-z]+)?")
ANNOTATION_PATTERN = re.compile(r"《[^》]*》|〈[^〉]*〉|\([^()]*\)|（[^）]*）|\[[^\]]*\]|[『』]")
SENSE_PATTERN = re.compile(r"[ぁ-んァ-ヶー一-鿿々]{1,12}")
IRREGULAR_FORM_PATTERN = re.compile(r"^\(?『?([a-z]+)』? ?の(?:過去|複数|現在分詞|比較級|最上級|[一二三]人称)")


class Lexicon(NamedTuple):
    """The merged dictionaries, by headword. A candidate sense is kept only if it occurs in the corpus."""

    trusted_senses: dict[str, list[str]]
    candidate_senses: dict[str, list[str]]
    irregular_base_forms: dict[str, str]


def parse_ejdict_senses(entry: str) -> list[str]:
    """Return the senses of an ejdict `entry`, starting with the main ones, which it marks with 『』."""
    entry = re.sub(r"(?<=』)\([a-z ]+\)", ",", entry)  # An English synonym ends a sense.
    senses = re.split(" / |[,;、。]", re.sub(r"\([^()]*\)|《[^》]*》", "", entry))
    senses.sort(key=lambda sense: "『" not in sense)
    senses = [ANNOTATION_PATTERN.sub("", sense).strip() for sense in senses]
    return [re.sub(r"^[…～]+(?:[をにがと]|から)?|^(?:など)?を", "", sense) for sense in senses]


def read_lexicon(directory: Path) -> Lexicon:
    """Read the three dictionaries in `directory`."""
    lexicon = Lexicon(defaultdict(list), defaultdict(list), {})
    for name in ("ejdict", "freedict", "edict-common"):
        senses = lexicon.candidate_senses if name == "edict-common" else lexicon.trusted_senses
        for word, entry in read_pairs(next(directory.glob(f"{name}.*"))):
            if HEADWORD_PATTERN.fullmatch(word):
                if name == "ejdict" and (match := IRREGULAR_FORM_PATTERN.match(entry)):
                    lexicon.irregular_base_forms[word] = match[1]
                entry_senses = parse_ejdict_senses(entry) if name == "ejdict" else [entry]
                senses[word] += filter(SENSE_PATTERN.fullmatch, entry_senses)
    return lexicon


def get_stem(sense: str) -> str:
    """Return the part of `sense` that inflection does not change."""
    return re.sub(r"(?<=..)(?:する|な|の|に)$|(?<=[一-鿿])[ぁ-ん]$|(?<=[一-鿿][ぁ-ん])[ぁ-ん]$|(?<=...)ー$", "", sense)


class CorpusSample:
    """The translations of a random sample of the sentence pairs in a directory, indexed by English word."""

    def __init__(self, directory: Path) -> None:
        rng = random.Random(0)
        files = find_files([directory], PAIR_SUFFIXES)
        pairs = [pair for file in files for pair in read_pairs(file) if rng.random() < CORPUS_SAMPLE_FRACTION]
        rng.shuffle(pairs)
        self.translations_by_word: dict[str, list[str]] = defaultdict(list)
        for english, japanese in pairs:
            for word in set(HEADWORD_PATTERN.findall(english.lower())):
                if len(translations := self.translations_by_word[word]) < MAX_SENTENCES_PER_WORD:
                    translations.append(japanese)
        background = [japanese for _, japanese in pairs[:BACKGROUND_SENTENCE_COUNT]]
        background_text = "\n".join(background)
        self._get_background_rate = cache(lambda stem: background_text.count(stem) / len(background))

    def score_sense(self, sense: str, word: str) -> float:
        """Return how much more often `sense` occurs in the translations of `word` than in any translation."""
        translations = self.translations_by_word.get(word.lower(), ())
        stem = get_stem(sense)
        match_count = sum(stem in translation for translation in translations)
        if not match_count:
            return 0
        weight = 0.6 if len(stem) == 1 else 1  # A single kanji also occurs in many unrelated words.
        return (match_count / (len(translations) + 3) - 2 * self._get_background_rate(stem)) * weight


def select_senses(word: str, lexicon: Lexicon, corpus: CorpusSample) -> list[str]:
    """Return the senses of `word` in `lexicon` that score highest in `corpus`, with distinct stems."""
    trusted = lexicon.trusted_senses[word]
    scores = {sense: corpus.score_sense(sense, word) for sense in trusted + lexicon.candidate_senses[word]}
    senses = [sense for sense in scores if sense in trusted or scores[sense] > MIN_CANDIDATE_SCORE]
    senses.sort(
        key=lambda sense: -scores[sense] * (scores[sense] > MIN_RANKING_SCORE) * (1 if sense in trusted else 0.7)
    )
    sense_by_stem: dict[str, str] = {}
    for sense in senses:
        sense_by_stem.setdefault(get_stem(sense), sense)
    return list(sense_by_stem.values())[:MAX_SENSES_PER_WORD]


def select_base_form(word: str, entries: dict[str, list[str]], corpus: CorpusSample) -> str | None:
    """Return the base form of `word` that `corpus` supports, if suffix rules alone would not find it in `entries`."""
    base_forms = [base_form for base_form in find_base_forms(word) if base_form in entries]
    if not base_forms:
        return None
    scores = {form: sum(corpus.score_sense(sense, word) for sense in entries[form]) for form in base_forms}
    best_form = max(base_forms, key=scores.__getitem__)
    is_needed = word.endswith(("ed", "ing", "s")) if word in entries else best_form != base_forms[0]
    return best_form if is_needed and scores[best_form] > MIN_BASE_FORM_SCORE else None


def is_headword(word: str) -> bool:
    """Return whether `word` gets an entry."""
    return word.lower() not in ARTICLES and "'" not in word and (len(word) > 1 or word == "I")


def main() -> None:
    """Parse the command line and write the dictionary."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("lexicon_directory", "pairs_directory", "output_path"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    lexicon = read_lexicon(arguments.lexicon_directory)
    corpus = CorpusSample(arguments.pairs_directory)
    headwords = filter(is_headword, {*lexicon.trusted_senses, *lexicon.candidate_senses})
    entries = {word: senses for word in headwords if (senses := select_senses(word, lexicon, corpus))}
    base_forms = dict(lexicon.irregular_base_forms)
    for word in {*entries, *corpus.translations_by_word} - set(base_forms):
        if base_form := select_base_form(word, entries, corpus):
            base_forms[word] = base_form
    rows = (
        f"{word}\t{'、'.join(entries.get(word, ()))}\t{base_forms.get(word, '')}\n" for word in {*entries, *base_forms}
    )
    arguments.output_path.write_text("".join(sorted(rows)), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
