"""Decoding of the blocks of pl/text/document.pl."""

from pydt.results.document import Grid, Paragraph
from pydt.runtime.terms import Term, decode_pairs


def decode_paragraphs(pairs: list[Term]) -> frozendict[str, Paragraph]:
    """Decode `pairs` of Key-Blocks, where Blocks has only `lines` and at most one `grid`."""
    return frozendict((key, decode_blocks(terms)[0]) for key, terms in decode_pairs(pairs).items())


def decode_blocks(blocks: list[Term]) -> list[Paragraph]:
    """Decode `blocks` of `lines` and grids. Each grid after the first starts a paragraph."""
    paragraphs, paragraph = [], Paragraph([])
    for block in blocks:
        if block.name == "grid":
            if paragraph.grid is not None:
                paragraphs.append(paragraph)
                paragraph = Paragraph([])
            alignments, (header, *rows) = block.args
            paragraph = paragraph._replace(grid=Grid(alignments, header, rows))
        elif paragraph.grid is None:
            paragraph = paragraph._replace(lines=[*paragraph.lines, *block.args[0]])
        else:
            paragraph = paragraph._replace(notes=[*paragraph.notes, *block.args[0]])
    return [*paragraphs, paragraph]
