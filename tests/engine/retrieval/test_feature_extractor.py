"""Tests that each feature row has the meaning of its name, and that the bundled mixers match the schema."""

import json

import numpy as np
import pytest

from seqassist.engine.retrieval import WorkspaceIndex
from seqassist.engine.retrieval.feature_extractor import RetrievalFeatureExtractor
from seqassist.engine.retrieval.feature_schema import COUNT_ROWS, FeatureRow
from seqassist.engine.retrieval.mixer import get_mixer_path


def extract_features(tokenizer, ngram_table):
    """Return the features after " on the", for a fixed document and workspace."""
    workspace = WorkspaceIndex(tokenizer)
    workspace.set_text("other.md", "Stand on the table")
    workspace.publish()
    extractor = RetrievalFeatureExtractor(tokenizer, workspace, None, ngram_table)
    extractor.sync_to_caret("", 0, tokenizer.encode("Clean the table and the table."), 0)
    return extractor.extract_features(tokenizer.encode(" on the"), np.full(len(tokenizer), 1 / len(tokenizer)))


def test_count_rows_match_their_names(completer):
    features = extract_features(completer.tokenizer, None)
    (token,) = completer.tokenizer.encode(" table")
    column = features.token_features[:, features.tokens.searchsorted(token)]
    counts = {row: round(np.expm1(column[row])) for row in list(FeatureRow)[COUNT_ROWS] if column[row]}
    assert counts == {
        FeatureRow.DOCUMENT_COUNT: 2,
        FeatureRow.RECENT_COUNT: 2,
        FeatureRow.WORKSPACE_COUNT: 1,
        FeatureRow.DOCUMENT_MATCH_1: 2,
        FeatureRow.DOCUMENT_MATCH_WORD: 2,
        FeatureRow.WORKSPACE_MATCH_2: 1,
        FeatureRow.WORKSPACE_MATCH_WORD: 1,
    }


@pytest.mark.parametrize(("is_imported", "has_ngram_table"), [(False, True), (False, False), (True, False)])
def test_bundled_mixer_shapes_match_features(completer, is_imported, has_ngram_table):
    features = extract_features(completer.tokenizer, completer.ngram_table if has_ngram_table else None)
    weights = json.loads(get_mixer_path(is_imported, has_ngram_table).read_bytes())
    assert len(weights["token"][0]) == len(features.token_features)
    assert len(weights["shared"]) == len(features.shared_features)
