"""Weka's ARFF, dense or sparse. A nominal attribute keeps its declared values and their order."""

import polars as pl

from glasswood.data.formats.arff.header import as_declared, read_header
from glasswood.data.formats.arff.labels import declared_labels
from glasswood.data.formats.arff.tokens import dense_cells, statements_of, texts_of
from glasswood.data.formats.sheet import Sheet, check_size
from glasswood.data.origin import Origin


def read_arff(data: bytes, origin: Origin) -> Sheet:
    statements = statements_of(data)
    relation, attributes = read_header(statements, origin)
    rows = list(statements)
    lines, sparse = [line for line, _ in rows], None
    if any(text.startswith("{") for _, text in rows):
        from glasswood.data.formats.arff.sparse_rows import read_sparse_rows

        frame, sparse = read_sparse_rows(rows, attributes, origin)
    else:
        check_size(len(rows), len(attributes), origin)
        cells = [dense_cells(text, len(attributes), line, origin) for line, text in rows]
        columns = zip(*cells, strict=True) if cells else [()] * len(attributes)
        pairs = zip(attributes, map(texts_of, columns), strict=True)
        frame = pl.DataFrame({one.name: as_declared(text, one, lines, origin) for one, text in pairs})
    return Sheet(
        frame, lines.__getitem__, sparse=sparse, labels=declared_labels(relation, attributes), is_arff=True
    )
