"""The link: how a chromosome's genes are joined into an equation."""

from typing import Literal, NamedTuple

LinkName = Literal["mechanisms", "product", "sum"]


class Link(NamedTuple):
    """The properties of a link that the search uses."""

    multiplies: bool
    """Whether the genes are multiplied, each to its own power. If not, they are added."""
    is_clause: bool
    """Whether the genes are modifiers, which obey dimensions and multiply any mechanisms."""
    is_guarded: bool
    """Whether the rules for a design equation apply. They do not to a product or a sum that the user has asked for."""
    must_be_positive: bool
    """Whether a sum must be shown to be positive. A product always is."""

    @property
    def name(self) -> LinkName:
        """The name by which the user chooses the link."""
        return "mechanisms" if self.is_clause else "product" if self.multiplies else "sum"


def make_link(name: LinkName, is_guarded: bool, tests_are_positive: bool) -> Link:
    """Make the record of the named link."""
    return Link(name != "sum", name == "mechanisms", is_guarded, name == "sum" and tests_are_positive)
