"""Judging synonym pairs: whose label is whose, which pair comes next, and the abstracts to judge it by."""
