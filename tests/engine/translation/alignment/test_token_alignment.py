import numpy as np

from seqassist.engine.translation.alignment.token_alignment import compute_token_alignment


def test_tie_is_broken_by_proximity_to_neighboring_link():
    input_attention = np.zeros((2, 9))
    input_attention[0, 6] = 1
    input_attention[1, [1, 7]] = 0.5
    alignment = compute_token_alignment(input_attention, np.full((2, 9), 1 / 9))
    assert alignment.argmax(1).tolist() == [6, 7] and alignment[1, 7] > 2 * alignment[1, 1]


def test_every_row_is_a_distribution():
    rng = np.random.default_rng(0)
    for target_count, source_count in rng.integers([0, 1], 12, (50, 2)):
        alignment = compute_token_alignment(*rng.dirichlet(np.full(source_count, 0.1), (2, target_count)))
        assert alignment.shape == (target_count, source_count) and np.allclose(alignment.sum(1), 1)
