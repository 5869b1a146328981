"""The table that results come in."""

import html
from typing import TYPE_CHECKING, Any, Self

from numpy.typing import NDArray

from skytune import _native
from skytune._calls import Calling
from skytune._columns import notes_of, to_numpy
from skytune._sources import InMemory, inputs_of, received

if TYPE_CHECKING:
    import pyarrow as pa

_SHOWN_ROWS = 10


def _keyword_value(text: str) -> str | bool | int | float:
    """From the way that FITS writes it."""
    if text.startswith("'"):
        return text[1:-1]
    if text in ("T", "F"):
        return text == "T"
    return int(text) if text.lstrip("+-").isdigit() else float(text)


class Table:
    """Named columns that never change, with their units.

    ``table["ra"]`` is a NumPy array, masked if it has nulls. For more than that, use `to_astropy`,
    `to_pandas` or `to_arrow`, or pass the table to anything that reads an Arrow stream.
    """

    _arrow: "pa.Table"

    def __init__(self, data: InMemory) -> None:
        """Shares the memory of `data` wherever that is in native form."""
        with Calling() as call:
            self._arrow = received(_native.load_table(call, *inputs_of([data])))

    @classmethod
    def _of(cls, capsule: object) -> Self:
        table = cls.__new__(cls)
        table._arrow = received(capsule)
        return table

    def __len__(self) -> int:
        return int(self._arrow.num_rows)

    def __contains__(self, name: object) -> bool:
        return name in self.colnames

    def __getitem__(self, name: str) -> NDArray[Any]:
        if not isinstance(name, str):
            raise TypeError("a Table is indexed by a column's name; for rows, use to_astropy()")
        if name not in self:
            raise KeyError(f"no column '{name}' among {', '.join(self.colnames)}")
        return to_numpy(self._arrow[name], notes_of(self._arrow.field(name)))

    @property
    def colnames(self) -> list[str]:
        return list(self._arrow.column_names)

    @property
    def units(self) -> dict[str, str]:
        """Of the columns that have one."""
        notes = {field.name: notes_of(field) for field in self._arrow.schema}
        return {name: note["unit"] for name, note in notes.items() if "unit" in note}

    @property
    def meta(self) -> dict[str, Any]:
        """A copy of the table's keywords or parameters."""
        meta: dict[str, Any] = {}
        for key, text in notes_of(self._arrow.schema).items():
            name = key.removeprefix("keyword.")
            meta[name] = text if name == key else _keyword_value(text)
        return meta

    def to_arrow(self) -> "pa.Table":
        """Without a copy."""
        return self._arrow

    def to_pandas(self) -> Any:
        """Integers and booleans with nulls get pandas's nullable types, so that ids stay exact."""
        import pandas as pd
        import pyarrow as pa

        def nullable(column: "pa.ChunkedArray") -> Any:
            name = str(column.type).replace("uint", "UInt").replace("int", "Int")
            return pd.api.types.pandas_dtype(name.replace("bool", "boolean"))

        return pd.DataFrame(
            {
                name: nullable(column).__from_arrow__(column)
                if column.null_count
                and (pa.types.is_integer(column.type) or pa.types.is_boolean(column.type))
                else column.to_pandas()
                for name, column in zip(self.colnames, self._arrow.columns, strict=True)
            }
        )

    def to_astropy(self, copy: bool = True) -> Any:
        """An astropy Table. Without `copy` its numbers are read-only views of these."""
        from astropy.table import Table

        return Table(self, copy=copy)

    def __astropy_table__(self, cls: Any, copy: bool, **kwargs: Any) -> Any:
        from astropy.table import Column, MaskedColumn

        columns = []
        for field in self._arrow.schema:
            cells = self[field.name]
            notes = notes_of(field)
            for key in ("shape", "element"):
                notes.pop(key, None)
            column = (MaskedColumn if hasattr(cells, "mask") else Column)(
                cells,
                name=field.name,
                unit=notes.pop("unit", None),
                description=notes.pop("description", None),
                meta=notes,
                copy=False,
            )
            columns.append(column)
        return cls(columns, meta=self.meta, copy=copy, **kwargs)

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object:
        return self._arrow.__arrow_c_stream__(requested_schema)

    def _heading(self) -> str:
        return f"skytune.{type(self).__name__}: {len(self):,} rows, {len(self.colnames)} columns"

    def _preview(self) -> list[list[str]]:
        """Names, units, and the first rows."""

        def shown(cell: object) -> str:
            text = "--" if cell is None else str(cell)
            return text if len(text) <= 24 else text[:21] + "..."

        units = self.units
        first = [column.to_pylist() for column in self._arrow.slice(0, _SHOWN_ROWS).columns]
        return [
            self.colnames,
            *([[units.get(name, "") for name in self.colnames]] if units else []),
            *([shown(cell) for cell in row] for row in zip(*first, strict=True)),
            *([["..."] * len(first)] if len(self) > _SHOWN_ROWS else []),
        ]

    def __repr__(self) -> str:
        rows = self._preview()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join(
            [self._heading(), *(" ".join(map(str.rjust, row, widths)) for row in rows)]
        )

    def _repr_html_(self) -> str:
        def line(row: list[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row) + "</tr>"

        names, *rows = self._preview()
        body = "".join(line(row, "td") for row in rows)
        return f"<p>{self._heading()}</p><table>{line(names, 'th')}{body}</table>"
