"""Screening a database as a code committee does: repeated series, limits of mechanics, outlying studies and regimes."""

from symfrp.screening.screen import screened

__all__ = ["screened"]
