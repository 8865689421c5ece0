"""The figures printed in Tables 1 and 2 of Hüllermeier and Fürnkranz, *On Loss Functions in Label
Ranking and Risk Minimization by Pairwise Learning*. They are shown beside ours, and never used.
"""

from typing import NamedTuple

COLUMNS = (
    ("c45", "pr"),
    ("c45", "ric"),
    ("c45", "ric-p"),
    ("ripper", "pr"),
    ("ripper", "ric"),
    ("ripper", "ric-p"),
    ("naive-bayes", "pr"),
)


class PaperRow(NamedTuple):
    """A data set's size in Weka's edition, its declared classes, and its `COLUMNS`."""

    rows: int
    m: int
    position_errors: tuple[float, ...]


TABLE_1 = {
    "abalone": PaperRow(4177, 28, (4.650, 4.004, 3.552, 4.667, 4.358, 3.500, 4.346)),
    "anneal": PaperRow(898, 6, (1.023, 1.028, 1.024, 1.031, 1.028, 1.017, 1.150)),
    "audiology": PaperRow(226, 24, (2.310, 2.186, 3.190, 2.394, 3.274, 3.270, 3.102)),
    "autos": PaperRow(205, 7, (1.273, 1.293, 1.502, 1.449, 1.376, 1.449, 1.771)),
    "balance-scale": PaperRow(625, 3, (1.397, 1.326, 1.294, 1.406, 1.325, 1.256, 1.170)),
    "glass": PaperRow(214, 7, (1.547, 1.486, 1.449, 1.612, 1.486, 1.463, 1.855)),
    "heart-c": PaperRow(303, 5, (1.231, 1.231, 1.224, 1.218, 1.218, 1.218, 1.165)),
    "heart-h": PaperRow(294, 5, (1.197, 1.197, 1.197, 1.187, 1.187, 1.187, 1.160)),
    "hypothyroid": PaperRow(3772, 4, (1.005, 1.007, 1.008, 1.012, 1.011, 1.007, 1.054)),
    "iris": PaperRow(150, 3, (1.073, 1.053, 1.053, 1.067, 1.073, 1.073, 1.047)),
    "letter": PaperRow(20000, 26, (2.407, 1.279, 1.202, 2.168, 1.375, 1.188, 2.515)),
    "lymph": PaperRow(148, 4, (1.270, 1.250, 1.236, 1.284, 1.277, 1.297, 1.189)),
    "primary-tumor": PaperRow(339, 22, (4.254, 3.764, 3.531, 4.478, 4.316, 3.472, 3.248)),
    "segment": PaperRow(2310, 7, (1.135, 1.042, 1.042, 1.131, 1.075, 1.060, 1.258)),
    "soybean": PaperRow(683, 19, (1.205, 1.113, 1.085, 1.220, 1.123, 1.073, 1.136)),
    "vehicle": PaperRow(846, 4, (1.411, 1.309, 1.313, 1.489, 1.449, 1.343, 1.831)),
    "vowel": PaperRow(990, 11, (2.314, 1.274, 1.309, 2.501, 1.516, 1.423, 1.555)),
    "zoo": PaperRow(101, 7, (1.238, 1.099, 1.149, 1.307, 1.327, 1.188, 1.069)),
}

FINGERPRINTS = {
    "abalone": "f0b29fe75b1a",
    "anneal": "69a3712b5d4d",
    "audiology": "5f9f0bc8da6c",
    "autos": "ff61a9fff180",
    "balance-scale": "e1ef2dcfed5d",
    "glass": "2c2387dc3243",
    "heart-c": "6b835f4ce2fa",
    "heart-h": "463d293adde3",
    "hypothyroid": "a57632966e5a",
    "iris": "fc95b2207fb8",
    "letter": "a35909c9b584",
    "lymph": "4c38edc78b49",
    "primary-tumor": "661832ec2386",
    "segment": "45b85088545e",
    "soybean": "f7d369b0e726",
    "vehicle": "b02f5871bdab",
    "vowel": "78888643edd9",
    "zoo": "19ddf93984b4",
}
"""Of the data sets in Weka's edition."""
LETTER_IN_ORDER = "c546eb2abea9"
"""Of letter with its rows in the order that gives the paper's split."""

TABLE_2 = {
    ("c45", "ric", "pr"): (13, 3),
    ("c45", "ric-p", "pr"): (13, 4),
    ("c45", "ric-p", "ric"): (8, 7),
    ("ripper", "ric", "pr"): (13, 3),
    ("ripper", "ric-p", "pr"): (12, 3),
    ("ripper", "ric-p", "ric"): (13, 2),
}
"""(learner, strategy, rival): the strategy's wins and losses. For 8/7, Table 1 itself gives 9/6."""


def printed_error(dataset: str, learner: str, strategy: str) -> float | None:
    """The cell of Table 1, if the paper has one."""
    return dict(zip(COLUMNS, TABLE_1[dataset].position_errors, strict=True)).get(
        (learner, strategy)
    )
