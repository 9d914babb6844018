"""Names for a job's figure files, where it shares a folder with another job."""

from dataclasses import replace

from symfrp.report.document import Block, Document, Pictures


def with_figure_prefix(document: Document, prefix: str) -> Document:
    """Return the same document, with `prefix` before the name of every figure."""

    def renamed(block: Block) -> Block:
        if not isinstance(block, Pictures):
            return block
        return replace(block, captions={prefix + name: caption for name, caption in block.captions.items()})

    sections = [replace(section, blocks=[renamed(each) for each in section.blocks]) for section in document.sections]
    figures = {prefix + name: draw for name, draw in document.figures.items()}
    return replace(document, sections=sections, figures=figures)
