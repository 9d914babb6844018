"""The real test databases that the benchmarks use; docs/benchmarks.md says where they come from."""

from pathlib import Path

from symfrp import read_table
from symfrp.data import TestData, select

DEFAULT_FOLDER = Path(__file__).resolve().parents[3] / "shared" / "data"
FILES = {
    "shear": "frp_beam_shear.csv",
    "seawater": "frp_bar_bond_seawater.csv",
    "UHPC": "frp_bar_bond_uhpc.csv",
    "punching": "slab_punching.csv",
    "concrete": "concrete_strength.csv",
}


def load(name: str, folder: Path = DEFAULT_FOLDER, own_folds: bool = True) -> TestData:
    table = read_table(folder / FILES.get(name, f"{name}.csv"))
    return select(table, table.columns[-1], group="study", use_fold_column=own_folds)


def load_all(folder: Path = DEFAULT_FOLDER, own_folds: bool = True) -> dict[str, TestData]:
    """Load the five databases named above, and ten more that are used only for evaluation."""
    return {file.stem: load(file.stem, folder, own_folds) for file in sorted(folder.glob("*.csv"))}
