"""Writes a Parquet file like the one that was read: its schema, metadata, codec and row groups."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, BinaryIO, Final

import pyarrow as pa
import pyarrow.parquet as pq

# A row group is held until it is whole. One that grows beyond this is split.
GROUP_BYTES: Final = 128 << 20

# The metadata's names for codecs that the writer calls otherwise. UNKNOWN is Hadoop's LZ4.
_CODECS = {"UNCOMPRESSED": "none", "UNKNOWN": "lz4", "LZ4_RAW": "lz4"}
_ARROW_SCHEMA = b"ARROW:schema"


def write_like(
    source: pq.ParquetFile,
    target: BinaryIO,
    schema: pa.Schema,
    batches: Iterable[tuple[int, pa.RecordBatch]],
    edited: set[str],
) -> None:
    """`batches` come with the number of their row group. `edited` names the columns that have changed."""
    tables = _row_groups(batches, schema, source.metadata)
    sorting = _sorting(source)
    if sorting and any(name in edited for name, _ in sorting[0]):
        # A reader may rely on the order that a file claims, so the claim stays only if it is still true.
        size = sum(source.metadata.row_group(index).total_byte_size for index in range(source.num_row_groups))
        tables = tables if size > GROUP_BYTES else list(tables)
        if size > GROUP_BYTES or not all(_is_sorted(table, *sorting) for table in tables):
            sorting = None
    columns = pq.SortingColumn.from_ordering(schema, *sorting) if sorting else None
    with pq.ParquetWriter(target, schema, sorting_columns=columns, **_settings(source)) as writer:
        for table in tables:
            writer.write_table(table, row_group_size=max(1, len(table)))
            del table
        footer = source.metadata.metadata or {}
        writer.add_key_value_metadata({key: value for key, value in footer.items() if key != _ARROW_SCHEMA})


def _row_groups(
    batches: Iterable[tuple[int, pa.RecordBatch]], schema: pa.Schema, metadata: pq.FileMetaData
) -> Iterable[pa.Table]:
    held: list[pa.RecordBatch] = []
    group = size = 0

    def take() -> pa.Table:
        table = pa.Table.from_batches(held, schema)
        held.clear()
        return table

    for number, batch in batches:
        # Groups without rows have no batch.
        while group < number:
            yield take()
            group, size = group + 1, 0
        if size > GROUP_BYTES:
            yield take()
            size = 0
        held.append(batch)
        size += batch.nbytes
    for _ in range(group, metadata.num_row_groups):
        yield take()


def _settings(source: pq.ParquetFile) -> dict[str, Any]:
    metadata = source.metadata
    columns = [source.schema.column(index) for index in range(metadata.num_columns)]
    chunks = [
        metadata.row_group(0).column(index) for index in range(len(columns) * bool(metadata.num_row_groups))
    ]
    codecs = {chunk.path_in_schema: _CODECS.get(chunk.compression, chunk.compression) for chunk in chunks}
    commonest = Counter(codecs.values()).most_common(1)
    # Codecs are matched by path, and only the paths of flat columns are sure to be written as they were read.
    flat = len(codecs) == len(source.schema_arrow) and codecs.keys() == set(source.schema_arrow.names)
    return {
        "compression": codecs
        if flat and len(set(codecs.values())) > 1
        else commonest[0][0]
        if chunks
        else "snappy",
        "use_deprecated_int96_timestamps": any(column.physical_type == "INT96" for column in columns),
        "use_compliant_nested_type": not any(".list.item" in column.path for column in columns),
        "store_decimal_as_integer": any(
            column.logical_type.type == "DECIMAL" and column.physical_type.startswith("INT")
            for column in columns
        ),
        "write_page_index": any(chunk.has_offset_index for chunk in chunks),
        "store_schema": _ARROW_SCHEMA in (metadata.metadata or {}),
    }


def _sorting(source: pq.ParquetFile) -> tuple[Any, str] | None:
    """The order that every row group claims: (name, direction) pairs, and where nulls go."""
    claims = {source.metadata.row_group(index).sorting_columns for index in range(source.num_row_groups)}
    if len(claims) != 1 or not (columns := claims.pop()):
        return None
    try:
        keys, nulls = pq.SortingColumn.to_ordering(source.schema_arrow, columns)
    except ValueError:
        return None
    return keys, nulls


def _is_sorted(table: pa.Table, keys: Any, nulls: str) -> bool:
    try:
        columns = table.select([name for name, _ in keys])
        if nulls == "at_start":
            # Arrow sorts nulls last, which is first when read backwards.
            columns = columns[::-1]
            keys = [(name, "descending" if way == "ascending" else "ascending") for name, way in keys]
        return bool(columns.equals(columns.sort_by(list(keys))))
    except (KeyError, pa.ArrowException):
        return False
