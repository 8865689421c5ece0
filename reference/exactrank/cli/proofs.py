"""The commands that check proofs: `verify` and `check-certificate`."""

import argparse
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from itertools import starmap
from pathlib import Path
from typing import Any, cast

from exactrank.ballots import Profile, Unranked
from exactrank.cli.options import add_json, at_least, load_object, users_code
from exactrank.cli.output import print_json, print_line, print_table, progress
from exactrank.cli.reading import add_ballot_options, ballot_options_given
from exactrank.errors import InvalidInputError
from exactrank.fast.elections import count_pairs
from exactrank.formats import read_ballots
from exactrank.formats.options import LIST_KEYWORDS
from exactrank.formats.reading import listed, quoted
from exactrank.formats.writing import write_file
from exactrank.numerals import format_number, parse_number
from exactrank.pool import process_pool
from exactrank_proofs import CLAIMS, Claim, Result, certify, lean, verify
from exactrank_proofs.certificates import certificate_text
from exactrank_proofs.checker import VERDICTS, Unreadable, check_file, read
from exactrank_proofs.claims import find_claim
from exactrank_proofs.verification import DEFAULT_MAX_M, MAX_LABELS, checkable


def add_verify(parser: argparse.ArgumentParser) -> None:
    """Check the claims of the papers by running the library's own code, in exact arithmetic.

    Each row gives the kind of evidence and the numbers of labels m that it covered. Nothing is
    claimed for larger m, unless --lean proves it. The exit status is 1 if a claim or a proof
    fails, and 2 if no claim starts within --max-m.

    example:
      exactrank verify
      exactrank verify --lean
      exactrank verify --claim my_module:my_conjecture
      exactrank verify --claim theorem-1 --max-m 6 --certificates proofs
    """
    parser.add_argument(
        "--max-m",
        type=at_least(2),
        default=DEFAULT_MAX_M,
        metavar="M",
        help=f"check up to M labels (default {DEFAULT_MAX_M}; the most is {MAX_LABELS})",
    )
    parser.add_argument(
        "--claim",
        action="append",
        metavar="ID",
        help="check only this claim; may be repeated. module:name is a Claim of your own, "
        "or a function that should be true of every distribution",
    )
    parser.add_argument(
        "--lean",
        action="store_true",
        help="also translate the library to Lean, and build the proofs for all m afresh (minutes)",
    )
    parser.add_argument("--list", action="store_true", help="state the claims, and check none")
    parser.add_argument(
        "--certificates", type=Path, metavar="DIR", help="write certificates into this folder"
    )
    parser.add_argument(
        "--jobs",
        type=at_least(1),
        default=1,
        metavar="N",
        help="work in N processes (default 1), unless a claim is your own",
    )
    add_json(parser)


def run_verify(arguments: argparse.Namespace) -> int:
    names = arguments.claim or []
    with users_code(*names):
        claims = [_load(name) for name in dict.fromkeys(names)] or CLAIMS
    if arguments.list:
        rows = [{"id": c.id, "source": c.source, "statement": c.statement} for c in claims]
        if arguments.json:
            print_json({"claims": rows})
        else:
            print_table(["claim", "source", "statement"], [list(row.values()) for row in rows])
        return 0
    folder = arguments.certificates
    for path in (folder, *folder.parents) if folder else ():
        if path.exists() and not path.is_dir():
            raise InvalidInputError(f"{path} is a file; --certificates takes a folder")
    checkable(claims, arguments.max_m)
    proved, failure = _prove() if arguments.lean else ({}, None)
    in_parallel = arguments.jobs > 1 and not any(":" in name for name in names)
    with ExitStack() as stack:
        executor = stack.enter_context(process_pool(arguments.jobs)) if in_parallel else None
        report = stack.enter_context(progress("checking claims"))
        stack.enter_context(users_code(*names))
        results = verify(claims, max_m=arguments.max_m, executor=executor, progress=report)
    failed = {result.id for result in results if result.status == "failed"}
    proved = {name: proof for name, proof in proved.items() if name not in failed}
    written = _write_certificates(results, folder) if folder else []
    if arguments.json:
        checked = [asdict(result) | {"all_m": result.id in proved} for result in results]
        proofs = {r.id: asdict(proved[r.id]) for r in results if r.id in proved}
        built = {"proofs": proofs, "failure": failure} if arguments.lean else None
        print_json({"claims": checked, "certificates": written, "lean": built})
    else:
        _print(claims, results, proved)
        if arguments.lean:
            count = Counter(proved[result.id].of for result in results if result.id in proved)
            of = f"{count['python']} of the Python, and {count['model']} of the model only"
            print_line(failure or f"{count.total()} proved for all m by Lean: {of}")
        if folder:
            print_line(f"certificates written to {folder}: {len(written)}")
    return int(bool(failure or failed))


def _load(name: str) -> Claim:
    """One of the papers' claims, or the user's. That goes by `module:name`, so that it cannot pass
    for one that has a certificate or a proof in Lean."""
    if ":" not in name:
        return find_claim(name)
    found = load_object(name)
    if not (isinstance(found, Claim) or callable(found)):
        raise InvalidInputError(f"{name} is neither a Claim nor a function")
    return replace(found if isinstance(found, Claim) else Claim.for_all(found), id=name)


def _prove() -> tuple[Mapping[str, lean.Proof], str | None]:
    """The claims that Lean proves for all m, and why it failed if it did."""
    try:
        with progress("building the Lean proofs") as report:
            return lean.prove(report), None
    except lean.LeanError as error:
        return {}, f"nothing is proved for all m: {error}"


def _write_certificates(results: Sequence[Result], folder: Path) -> list[str]:
    written = []
    for result in results:
        if result.status == "holds" and ":" not in result.id and find_claim(result.id).certify:
            for m in result.sizes:
                written.append(str(folder / f"{result.id}-m{m}.json"))
                write_file(written[-1], certificate_text(certify(result.id, m)))
    return written


def _print(
    claims: Sequence[Claim], results: Sequence[Result], proved: Mapping[str, lean.Proof]
) -> None:
    header = ["claim", "status", "evidence", "m", "cases"]
    rows = [[r.id, r.status, r.evidence, _span(r.sizes), f"{r.cases:,}"] for r in results]
    if proved:
        header.append("all m")
        rows = [[*row, "no" if row[1] == "failed" else lean.reach(row[0])] for row in rows]
    print_table(header, rows, right=["cases"])
    print_line()
    for result in results:
        if result.counterexample:
            print_line(f"{result.id} fails at {result.counterexample}")
    for claim, result in zip(claims, results, strict=True):
        if result and claim.evidence == "searched":
            print_line(f"{claim.id} is not proved. {claim.method}")
        if result.status == "skipped":
            print_line(f"{claim.id} is skipped: it needs more labels than --max-m allows")
        if claim.id in proved and proved[claim.id].functions:
            print_line(f"{claim.id} is proved of {', '.join(proved[claim.id].functions)}")
    count = Counter(result.status for result in results)
    print_line(f"{count['holds']} hold, {count['failed']} failed, {count['skipped']} skipped")


def _span(sizes: Sequence[int]) -> str:
    if len(sizes) > 1 and sizes[-1] - sizes[0] == len(sizes) - 1:
        return f"{sizes[0]}-{sizes[-1]}"
    return ", ".join(map(str, sizes)) or "none"


def add_check_certificate(parser: argparse.ArgumentParser) -> None:
    """Re-check certificates with the independent checker, and say what each establishes.

    The checker is one file, exactrank_proofs/checker.py, which shares no code with the library.
    The exit status is 1 if a certificate is invalid, and 2 if a file cannot be read as one.

    example:
      exactrank verify --certificates proofs
      exactrank check-certificate proofs/*.json
      exactrank check-certificate proof.json --ballots ballots.csv
    """
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a certificate from verify, decide or aggregate"
    )
    parser.add_argument(
        "--lean", action="store_true", help="use the checker proved in Lean for Kemeny certificates"
    )
    parser.add_argument(
        "--ballots",
        metavar="BALLOTS",
        help="also tally this file again, as the certificate records or as the options below say, "
        "and require the same names, voters and shares",
    )
    add_ballot_options(parser)
    add_json(parser)


def run_check_certificate(arguments: argparse.Namespace) -> int:
    if arguments.ballots is None and ballot_options_given(arguments):
        raise InvalidInputError("the options for reading ballots need --ballots")
    checked = []
    ballots = None if arguments.ballots is None else BallotFile(arguments)
    with progress("building the proved checker") as report:
        proved = lean.program("check", report) if arguments.lean else None
    with progress("checking certificates") as report:
        for file in arguments.files:
            verdict = lean.check_file(proved, file) if proved else None
            if proved and not verdict:
                warnings.warn(f"{file} is not Kemeny's, so Python checks it", stacklevel=1)
            status, message = verdict or check_file(file)
            if ballots and status == 0:
                status, about = ballots.compare(file)
                message = about if status else f"{message}; {about}"
            checked.append((file, status, message))
            report(len(checked), len(arguments.files))
    if arguments.json:
        rows = [
            {"file": file, "valid": not status, "reason" if status else "establishes": message}
            for file, status, message in checked
        ]
        print_json({"certificates": rows})
    else:
        for file, status, message in checked:
            if status < 2:
                print_line(f"{file}: {VERDICTS[status]}: {message}")
    if unreadable := [f"{file}: {message}" for file, status, message in checked if status == 2]:
        raise InvalidInputError("; ".join(unreadable))
    return max(status for _, status, _ in checked)


def _is_option(name: str, value: object) -> bool:
    """Whether the command line could have given this."""
    if name in LIST_KEYWORDS:
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    kinds = {"header": bool, "transpose": bool, "skip_lines": int}
    return name in (read_ballots.__kwdefaults__ or ()) and type(value) is kinds.get(name, str)


class BallotFile:
    """The file of `--ballots`. It is read as a certificate records, unless options are given."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._path, self._given = arguments.ballots, ballot_options_given(arguments)
        self._profiles: dict[str, Profile] = {}  # a pipe can be read only once

    def compare(self, file: str) -> tuple[int, str]:
        """For a valid certificate: 0 and what it is about, or 1 and how the ballots differ."""
        try:
            certificate = cast(Mapping[str, Any], read(file))
        except Unreadable:
            return 2, "--ballots reads a certificate twice, so it cannot be a pipe"
        if certificate["claim"] != "kemeny":
            return 1, "it is not a Kemeny certificate, so it is about no ballots"
        record = None if certificate["version"] == 1 else certificate["ballots"]
        readings: list[Unranked] = ["unknown", "last"]  # version 1 does not say which
        options: object = self._given
        if record is not None:
            readings = [reading for reading in readings if reading == record.get("unranked")]
            options = options or record.get("options")
        if not (
            readings and isinstance(options, dict) and all(starmap(_is_option, options.items()))
        ):
            return 1, "its record of how the ballots were read is damaged"
        if str(options) not in self._profiles:
            self._profiles[str(options)] = read_ballots(self._path, **options)
        profile, names = self._profiles[str(options)], certificate.get("labels")
        if Counter(map(str, names or ())) != Counter(profile.labels):
            return 1, f"its names are not those in {self._path}, {listed(profile.labels)}"
        voters = format_number(profile.voters)
        if record is not None and record.get("voters") != voters:
            return 1, f"it records {record.get('voters')} voters, but {self._path} has {voters}"
        given = "".join(f"{name}: {value!r}; " for name, value in options.items())
        for unranked in readings:
            if not (fault := _difference(certificate, profile, unranked)):
                return 0, (
                    f"the names and the relation are those of the {voters} voters in {self._path} "
                    f"(unranked: {unranked}; {given}read as {profile.read_as})"
                )
        return 1, f"it is not about the ballots in {self._path}: {fault}"


def _difference(certificate: Mapping[str, Any], profile: Profile, unranked: Unranked) -> str | None:
    relation, names = count_pairs(profile, unranked).relation(profile.labels), certificate["labels"]
    for a, row in zip(names, certificate["relation"], strict=True):
        for b, share in zip(names, row, strict=True):
            if a != b and parse_number(str(share)) != relation[a, b]:
                return (
                    f"it has the share {share} for {quoted(a)} over {quoted(b)}, and the ballots "
                    f"give {format_number(relation[a, b])}"
                )
    return None
