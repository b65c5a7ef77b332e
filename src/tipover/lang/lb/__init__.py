"""Luxembourgish."""

from tipover.core.language import Language


class Luxembourgish(Language):
    code = "lb"
    nouns_have_capitals = True
