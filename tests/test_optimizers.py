import numpy as np
import pytest
from helpers import peer

from nextword.network import update_rules
from nextword.network.arrays import Rows
from nextword.training.schedule import share_of_peak


def test_adams_first_step_is_the_rate_whatever_the_gradients_size():
    weights = np.zeros(3)
    update_rules.adam(weights, np.array([100, -0.001, 0]), {}, 1, rate=0.5)
    assert weights == pytest.approx([-0.5, 0.5, 0])


def test_adam_equals_pytorchs():
    torch, rng = peer("torch"), np.random.default_rng(0)
    ours, theirs, state = np.zeros(4), torch.zeros(4, dtype=torch.float64), {}
    adam = torch.optim.Adam([theirs], 0.1, betas=(0.9, 0.99), eps=0)
    for step in range(1, 30):
        theirs.grad = torch.tensor(gradient := rng.normal(size=4))
        adam.step()
        update_rules.adam(ours, gradient, state, step, 0.1)
    np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_muon_moves_along_the_nearest_orthogonal_matrix():
    rng = np.random.default_rng(0)
    left, _, right = np.linalg.svd(rng.normal(size=(6, 6)))
    gradient = ((left * [20, 10, 5, 3, 2, 1]) @ right).astype(np.float32)
    weights = np.zeros_like(gradient)
    update_rules.muon(weights, gradient, {}, 1, rate=1, decay=0)
    along = left.T @ -weights @ right.T  # of U·Vᵀ itself, this would be the identity
    np.testing.assert_allclose(along, np.diag(np.diag(along)), atol=1e-3)
    assert np.all((np.diag(along) > 0.6) & (np.diag(along) < 1.4))


def test_muon_decays_and_keeps_its_momentum():
    weights, state, push = np.eye(2, dtype=np.float32), {}, np.eye(2, dtype=np.float32)
    update_rules.muon(weights, push, state, 1, rate=0.1, decay=0.5)
    assert weights == pytest.approx(0.4 * np.eye(2))
    update_rules.muon(weights, 0 * push, state, 2, rate=0.1, decay=0)
    assert weights == pytest.approx(0.3 * np.eye(2))


@pytest.mark.parametrize(("damping", "moves"), [(0, [1, 1]), (3, [0.5, 1 / 28**0.5])])
def test_rmsprop_moves_only_the_rows_touched_and_damps_the_quiet_ones(damping, moves):
    table, gradient = np.zeros((3, 2)), Rows(np.array([2, 0]), np.array([[3.0, -3], [1, -1]]))
    update_rules.row_rmsprop(table, gradient, {}, 1, 1, 0, damping, common=np.array([2]))
    assert table == pytest.approx(np.outer([moves[1], 0, moves[0]], [-1, 1]))


def test_rmsprop_fades_untouched_rows_too():
    table, state = np.ones((2, 1)), {}
    for step in range(1, 17):
        gradient = Rows(np.array([0]), np.ones((1, 1)))
        update_rules.row_rmsprop(table, gradient, state, step, 0, 0.1, 0, np.array([0]))
    assert table == pytest.approx(0.9**16)


def test_the_learning_rate_rises_holds_and_falls_to_zero():
    places = [(1, 0), (10, 0.01), (20, 0.02), (100, 0.1), (550, 0.55), (1000, 1)]
    assert [share_of_peak(*place, 20) for place in places] == pytest.approx(
        [0.05, 0.5, 1, 1, 0.5, 0]
    )
