"""The former home of `exactrank.numerals`."""

from exactrank.numerals import parse_number, spell_number

__all__ = ["parse_number", "spell_number"]
