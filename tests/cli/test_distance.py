import pytest


def test_every_measure_by_hand(cli):
    assert cli("distance", "a>b>c>d", "c > a > d > b", "--json").json == {
        "spearman": "10",
        "footrule": "6",
        "kendall": "3",
        "cayley": "3",
        "ulam": "2",
        "hamming": "4",
        "zero_one": "1",
        "spearman_rho": "0",
        "kendall_tau": "0",
    }


def test_the_table_shows_exact_fractions(cli):
    rows = [line.split() for line in cli("distance", "a>d>b>c", "d>a>b>c").out.splitlines()]
    assert ["kendall_tau", "2/3"] in rows


def test_one_label_has_distances_but_no_correlation(cli):
    values = cli("distance", "a", "a", "--json").json
    assert (values["kendall"], values["kendall_tau"]) == ("0", None)


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("a>b", "a>c", "'b'"),
        ("a>a", "a", "'a'"),
        ("a=b", "a>b", "tie"),
        ("a,b", "b,a", "'a>b>c'"),
    ],
)
def test_bad_orders_are_explained(cli, first, second, cause):
    refusal = cli("distance", first, second)
    assert (refusal.status, refusal.out) == (2, "")
    assert cause in refusal.err
