"""Options that name an equation's input, or a column to split the tests by. The tests are simulated."""

from support.builders import code_beams

from symfrp.units import is_same_unit


def test_a_name_without_its_unit_is_enough(symfrp, save):
    file = save(code_beams().rename(columns={"fc (MPa)": "f'c (MPa)"}).assign(**{"w (ton)": 1.5}))
    symfrp("derive", file, "--target", "V", "--method", "power-law", "--out", "out")
    assert symfrp("check", "out/equation.toml", "--increasing", "f'c").status == 0
    assert symfrp("check", "out/equation.toml", "--decreasing", "f'c").status == 1
    assert symfrp("calibrate", "out", "--input-cov", "f'c=0.1").status == 0
    options = ("--target", "V", "--model", "power-law", "--code", "none", "--jobs", 1, "--out", "compared")
    assert symfrp("compare", file, *options, "--by", "d:300").status == 0
    assert 'The unit "ton"' in symfrp("explain", "out/equation.toml", file, "--out", "explained").out


def test_a_space_inside_kn_is_not_read_as_kelvin():
    assert is_same_unit("K N", "kN") and is_same_unit("k.N.m", "kN*m")
