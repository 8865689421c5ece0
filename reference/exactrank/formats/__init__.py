"""Reading data sets (ARFF, CSV), ballots (PrefLib, BLT, CSV) and orders such as `a>b>c`."""

from exactrank import moved
from exactrank.ballots import Ballot, Profile
from exactrank.data import Attribute, Classes, Dataset, Features, Preferences
from exactrank.formats.ballots import parse_ballots, parse_duels, read_ballots
from exactrank.formats.dataset import read_dataset, read_queries
from exactrank.formats.orders import parse_order
from exactrank.formats.reading import ReadAs
from exactrank.formats.targets import parse_preferences
from exactrank.profiles import ballot_distribution, ballot_relation

__all__ = [
    "Attribute",
    "Ballot",
    "Classes",
    "Dataset",
    "Features",
    "Preferences",
    "Profile",
    "ReadAs",
    "ballot_distribution",
    "ballot_relation",
    "parse_ballots",
    "parse_duels",
    "parse_order",
    "parse_preferences",
    "read_ballots",
    "read_dataset",
    "read_queries",
]

moved.publish(__name__)
