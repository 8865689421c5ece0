"""`check-certificate --ballots` ties a Kemeny certificate to the file that it came from."""

import json

import pytest

BALLOTS = "Anzahl,tea,milk,juice\n3,1,2,0\n2,2,1,3\n1,0,0,1\n"
OPTIONS = "--count-column", "Anzahl", "--blank", "0"


@pytest.fixture
def check(cli, tmp_path):
    """Prove the order of `BALLOTS`; then check a changed certificate against other ballots."""
    ballots, proof = tmp_path / "ballots.csv", tmp_path / "proof.json"
    ballots.write_text(BALLOTS)
    words = "--method", "kemeny", "--unranked", "last", "--certificate", proof
    assert cli("aggregate", ballots, *words, *OPTIONS).status == 0
    stored = json.loads(proof.read_text())

    def run(text=BALLOTS, *options, record=(), **fields):
        changed = stored | {"ballots": stored["ballots"] | dict(record)} | fields
        proof.write_text(json.dumps({k: v for k, v in changed.items() if v is not None}))
        ballots.write_text(text)
        assert cli("check-certificate", proof).status == 0
        return cli("check-certificate", proof, "--ballots", ballots, *options)

    run.stored = stored
    return run


def test_the_certificate_records_how_to_tally_again(check):
    record = check.stored["ballots"]
    assert (check.stored["version"], record["voters"], record["unranked"]) == (2, "6", "last")
    assert record["options"] == {"count_column": "Anzahl", "blank": ["0"]}
    assert record["read_as"]["columns"] == check.stored["labels"] == ["tea", "milk", "juice"]
    finished = check()
    assert finished.status == 0
    assert "tea > milk > juice" in finished.out
    assert "the 6 voters in" in finished.out
    assert "count_column: 'Anzahl'; blank: ['0']" in finished.out


def test_the_same_ballots_in_another_layout_pass_with_their_own_options(check):
    assert check("juice>rum\n", "--delimiter", "tab").status == 1
    text = "n,order\n1,juice\n2,milk>tea>juice\n3,tea>milk"
    assert check(text, "--count-column", "n").status == 0


def test_version_1_is_held_to_its_names_and_relation(check):
    assert check(BALLOTS, *OPTIONS, version=1, ballots=None).status == 0
    other = BALLOTS.replace("\n3,", "\n4,")
    assert check(other, *OPTIONS, version=1, ballots=None).status == 1


@pytest.mark.parametrize(
    ("text", "change", "reason"),
    [
        (BALLOTS, {"labels": ["milk", "tea", "juice"]}, "for 'milk' over 'tea'"),
        (BALLOTS, {"labels": ["tea", "milk", "rum"]}, "its names are not those"),
        (BALLOTS.replace("2,2,1,3", "2,3,1,2"), {}, "for 'tea' over 'juice'"),
        ("Anzahl,tea,milk,juice\n6,1,2,0\n4,2,1,3\n2,0,0,1", {}, "records 6 voters"),
        (BALLOTS, {"record": {"unranked": "unknown"}}, "not about the ballots"),
        (BALLOTS, {"record": {"unranked": []}}, "damaged"),
        (BALLOTS, {"record": {"options": {"path": "x"}}}, "damaged"),
        (BALLOTS, {"record": {"options": {"skip_lines": "1"}}}, "damaged"),
    ],
)
def test_a_proof_about_other_ballots_is_invalid(check, text, change, reason):
    finished = check(text, **change)
    assert (finished.status, "INVALID" in finished.out) == (1, True)
    assert reason in finished.out


def test_options_for_ballots_are_not_ignored_without_ballots(cli, request):
    frozen = request.path.with_name("frozen") / "kemeny-v2.json"
    finished = cli("check-certificate", frozen, *OPTIONS)
    assert (finished.status, "need --ballots" in finished.err) == (2, True)


def test_another_kind_of_certificate_is_about_no_ballots(cli, request):
    frozen = request.path.parents[1] / "proofs/frozen/theorem-1.json"
    finished = cli("check-certificate", frozen, "--ballots", "absent.csv")
    assert (finished.status, "not a Kemeny certificate" in finished.out) == (1, True)


@pytest.mark.parametrize(
    ("version", "ballots", "order"),
    [
        (1, "lunch.csv", "pizza > sushi > tacos > salad"),
        (2, "vote-record.csv", "Park > Pool > Library"),
    ],
)
def test_a_stored_certificate_of_each_version_still_checks(cli, request, version, ballots, order):
    frozen = request.path.with_name("frozen")
    proof = frozen / f"kemeny-v{version}.json"
    finished = cli("check-certificate", proof, "--ballots", frozen / ballots)
    assert (finished.status, order in finished.out) == (0, True)
