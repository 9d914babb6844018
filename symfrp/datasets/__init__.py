"""Test data by name."""

from symfrp.datasets.alkali_ageing import ALKALI_AGEING_CREDIT, load_alkali_ageing
from symfrp.datasets.named import DATASETS, load_dataset, load_every_row

__all__ = ["ALKALI_AGEING_CREDIT", "DATASETS", "load_alkali_ageing", "load_dataset", "load_every_row"]
