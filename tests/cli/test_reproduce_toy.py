"""The toy example: its distribution by hand, its curves against an independent simulation."""

import numpy as np
import pytest

from exactrank.experiments import toy


def test_the_posterior_is_the_product_of_three_gates():
    # With α = 1/2 a gate is linear. At x = 1/4, u is -1/2; 0, -2/3; 1/7, -1/3, -3/5, -5/7.
    top = [3 / 4 * 1 / 2, 3 / 4 * 1 / 2, 1 / 4 * 5 / 6, 1 / 4 * 1 / 6]
    right = [4 / 7, 1 / 3, 1 / 5, 1 / 7]
    expected = [p * side for p, r in zip(top, right, strict=True) for side in (1 - r, r)]
    assert toy.posterior(np.array([0.25]), 0.5)[0] == pytest.approx(expected)
    assert toy.posterior(np.array([0.75]), 0.2)[0, 4:].sum() == pytest.approx(1 / 2 + 1 / 32)


def test_the_distance_counts_reversed_pairs_and_half_of_tied_ones():
    eta = np.array([[0.5, 0.3, 0.2]] * 2)
    assert toy.kendall_distance(np.array([[0, 1, 2], [1, 1, 1]]), eta) == (3 + 1.5) / 2


def test_the_curves_agree_with_the_reference_values(cli):
    found = cli("reproduce", "toy", "--sizes", 1000, 10_000, "--simulations", 15, "--json").json
    reference = {"noisy": (-1 / 9, [6.6, 4.9]), "separated": (-2 / 3, [1.2, 0.8])}
    assert [curve["setting"] for curve in found["settings"]] == list(reference)
    for curve in found["settings"]:
        slope, distances = reference[curve["setting"]]
        assert curve["theoretical_slope"] == pytest.approx(slope)
        means = [point["kendall_distance"] for point in curve["points"]]
        assert means == pytest.approx(distances, rel=0.1)


def test_a_point_depends_on_the_seed_and_not_on_the_other_sizes(cli):
    def last_point(*words):
        found = cli("reproduce", "toy", "--simulations", 2, "--json", *words).json
        return found["settings"][0]["points"][-1]

    assert last_point("--sizes", 30) == last_point("--sizes", 30, 1)
    assert last_point("--sizes", 30) != last_point("--sizes", 30, "--seed", 1)


def test_the_table_and_the_plot(cli, tmp_path):
    done = cli(
        "reproduce", "toy", "--sizes", 5, 20, "--simulations", 2, "--plot", tmp_path / "toy.svg"
    )
    assert ["slope", "-0.111", "-0.667"] in [line.split() for line in done.out.splitlines()]
    assert "slope -0.667 of the bound" in (tmp_path / "toy.svg").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--sizes", 10**12], "rows in one simulation"),
        (["--simulations", 10**12], "rows of all simulations"),
        (["--plot", "toy.txt"], "must end in .png"),
    ],
)
def test_refusals_come_before_the_work(capped, words, message):
    done = capped(["reproduce", "toy", *words])
    assert done.status == 2
    assert message in done.err
