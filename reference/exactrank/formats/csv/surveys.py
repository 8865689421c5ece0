"""The exports of survey tools: headers of several rows, and questions that span columns."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from exactrank.formats.names import MAX_NAME_CHARACTERS, loosely
from exactrank.formats.table import Row

_QUALTRICS_CODE = re.compile(r"Q[\d.]++_\d++")
# Qualtrics' columns for an item's free text, and for the order in which items were shown.
_NO_ITEM = re.compile(r"_TEXT$|_DO(?:_|$)")
_ITEM_IN_BRACKETS = re.compile(r"\[((?:[^][]|\[[^][]*+\])*+)\]$")
_PLACE_WITHIN = re.compile(r"(?i)\b(?:\d{1,3}(?:st|nd|rd|th) choice|(?:rank|choice) ?\d{1,3})\b")
_ROWS_ABOVE = 20


@dataclass(frozen=True)
class Headings:
    """The columns' `names`, if any. An `export` has several rows of them, such as `codes`."""

    names: Sequence[str] = ()
    codes: Sequence[str] = ()
    export: bool = False

    def questions(self) -> dict[str, dict[int, str]]:
        """The items of each question by column, as `_question_and_item` tells them apart."""
        groups: dict[str, dict[int, str]] = {}
        for column, (name, code) in enumerate(zip_longest(self.names, self.codes, fillvalue="")):
            stem, item = _question_and_item(name, export=self.export)
            if item and not _NO_ITEM.search(code):
                groups.setdefault(stem.strip(), {})[column] = item.strip()
        return {stem: _shortened(items) for stem, items in groups.items() if len(items) > 1}


def _question_and_item(name: str, *, export: bool) -> tuple[str, str]:
    """The parts of `Question [item]`, `Question - item` or `Mayor 1st choice`; or no item."""
    if export:
        return name.partition(" - ")[::2]
    if item := _ITEM_IN_BRACKETS.search(name[:MAX_NAME_CHARACTERS]):
        return name[: item.start()], item[1]
    if (place := _PLACE_WITHIN.search(name)) and place[0] != name:
        words = f"{name[: place.start()]} {name[place.end() :]}".split()
        return " ".join(words).strip(" :-"), place[0]
    return name.partition(" - ")[::2]


def _shortened(items: dict[int, str]) -> dict[int, str]:
    """Without the rest of a question that itself holds a dash."""
    while (
        len({item.partition(" - ")[:2] for item in items.values()}) == 1 < len(set(items.values()))
    ):
        items = {column: item.partition(" - ")[2] for column, item in items.items()}
    return items


def split_export(rows: Sequence[Row]) -> tuple[Headings, Sequence[Row]] | None:
    """The header and the answers, if Qualtrics or SurveyMonkey wrote the file."""
    top = [cells for _, cells in rows[:_ROWS_ABOVE]]
    for at, cells in enumerate(top[1:], start=1):
        above = top[at - 1]
        if _holds_import_ids(cells):
            return Headings(above, top[at - 2] if at > 1 else (), export=True), rows[at + 1 :]
        coded = [
            name
            for code, name in zip(above, cells, strict=False)
            if _QUALTRICS_CODE.fullmatch(code)
        ]
        if len(coded) > 1 and all(" - " in name for name in coded):
            end = at + 1 + any(map(_holds_import_ids, top[at + 1 : at + 2]))
            return Headings(cells, above, export=True), rows[end:]
        if _is_survey_monkey(above, cells):
            return Headings(_joined(above, cells), export=True), rows[at + 1 :]
        if len(above) > 2 and at > 1:
            break
    return None


def _holds_import_ids(cells: Iterable[str]) -> bool:
    return any(cell.startswith('{"ImportId"') for cell in cells)


def _is_survey_monkey(questions: Sequence[str], items: Sequence[str]) -> bool:
    """A question stands over its first item alone, and no item is under the respondent's id."""
    starts_so = loosely(questions[0]).replace("_", " ") in ("respondent id", "respondentid")
    return starts_so and not items[0] and (len(items) > len(questions) or "" in questions)


def _joined(questions: Sequence[str], items: Sequence[str]) -> list[str]:
    names, question = [], ""
    for own, item in zip_longest(questions, items, fillvalue=""):
        question = own or question
        names.append(f"{question} - {item}" if item else own)
    return names


def list_separator(cells: Iterable[str]) -> str | None:
    """The sign in cells such as `a;b;c;` and `b;a;c;`, which all order the same items."""
    distinct = set(cells)
    for sign in ";,":
        if all(sign in cell for cell in distinct):
            lists = {items_of(cell, sign) for cell in distinct}
            several = len(lists) > 1 or any(cell.endswith(";") for cell in distinct)
            if several and len(set(map(frozenset, lists))) == 1 and len(min(lists)) > 1:
                return sign
    return None


def is_list(cells: Collection[str]) -> bool:
    """Whether most cells have semicolons between items, and some item is in several of them."""
    items = [item for cell in cells for item in items_of(cell, ";")]
    return 2 * sum(";" in cell for cell in cells) > len(cells) and len(set(items)) < len(items)


def items_of(cell: str, separator: str) -> tuple[str, ...]:
    """The items of a list in one cell."""
    return tuple(filter(None, map(str.strip, cell.split(separator))))
