"""Pickles of release 0.1.0 look for the data types in this module."""

from exactrank.data import Attribute, Classes, Dataset, Features, Preferences

__all__ = ["Attribute", "Classes", "Dataset", "Features", "Preferences"]
