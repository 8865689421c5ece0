"""Holding a Kemeny certificate to a file of ballots."""

import argparse
from collections import Counter
from collections.abc import Mapping
from itertools import starmap
from typing import Any, cast

from exactrank.ballots import Profile, Unranked
from exactrank.cli.reading import ballot_options_given
from exactrank.fast.elections import count_pairs
from exactrank.formats import read_ballots
from exactrank.formats.ballots import LIST_KEYWORDS
from exactrank.formats.names import listed
from exactrank.formats.reading import quoted
from exactrank.numerals import format_number, parse_number
from exactrank_proofs.checker import Unreadable, read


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
