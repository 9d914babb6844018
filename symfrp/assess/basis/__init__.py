"""Calibration on a basis: the loads, materials, target index and format of one family of codes."""

from symfrp.assess.basis.assessment import Assessment, assess
from symfrp.assess.basis.file import FAMILIES, Basis, read_basis
from symfrp.assess.basis.materials import Materials, count_materials

__all__ = ["FAMILIES", "Assessment", "Basis", "Materials", "assess", "count_materials", "read_basis"]
