"""Writes tables into the current folder, as CSV and as Parquet, for parquet_test.go."""

import datetime
import decimal
import pathlib
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

ROWS = 150
random = np.random.default_rng(1)


def draw(choices: list, dtype: object = object) -> pd.Series:
    return pd.Series([choices[i] for i in random.integers(len(choices), size=ROWS)], dtype=dtype)


def twins(name: str, frame: pd.DataFrame, **options: object) -> None:
    frame.to_csv(f"{name}.csv")
    frame.to_parquet(f"{name}.parquet", **options)


def folder(name: str, parts: dict[str, pd.DataFrame]) -> None:
    for path, part in parts.items():
        pathlib.Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        part.to_parquet(f"{name}/{path}")


D = decimal.Decimal
frame = pd.DataFrame({
    "double": random.normal(size=ROWS),
    "single": (random.normal(size=ROWS) * 10.0 ** random.integers(-9, 9, ROWS)).astype("float32"),
    "half": (random.normal(size=ROWS) * 100).astype("float16"),
    "odd": draw([np.nan, np.inf, -np.inf, 1e-5, 2.0, 1e20, -999, 0.25], float),
    "int": draw([None, -999, 3, 2**53 + 1], "Int64"),
    "byte": draw([-128, 5], "int8"),
    "u32": draw([1, 2**32 - 1], "uint32"),
    "u64": draw([None, 1, 2**64 - 1], "UInt64"),
    "decimal": draw([None, D("-0.05"), D("12345.67"), D("3.00")]),
    "bool": draw([None, True, False], "boolean"),
    "text": draw([None, "", "NA", "red", " é ", "two\nlines", 'a,"b"']),
    "digits": draw(["1", "2.5", "?"]),
    "mixed": draw(["X", "MT", "Z", "01"]),
    "category": draw([None, "z", "a"], pd.CategoricalDtype(["z", "unused", "a"])),
    "codes": draw([10, 20], "category"),
    "date": draw([None, datetime.date(1969, 7, 20), datetime.date(2024, 2, 29)]),
    "day": draw([None, "2020-01-01", "1950-01-02"], "datetime64[us]"),
    "moment": draw(["2020-01-01 00:00:00.000", "1950-01-02 03:04:05.250"], "datetime64[ns]"),
    "clock": draw([datetime.time(1, 2, 3), datetime.time(1, 2, 3, 500000)]),
    "nothing": draw([None]),
    "weight": draw([0, 0.1, 2], "float32"),
    "y": draw([None, 0, 1, 2], float),
})
twins("types", frame.assign(utc=frame["moment"].dt.tz_localize("UTC")))
frame.to_csv("all.csv")
for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
    for version in ["1.0", "2.0"]:
        frame.to_parquet(f"all-{codec}-{version}.parquet", compression=codec, data_page_version=version,
                         row_group_size=70, data_page_size=64, write_batch_size=16, write_page_checksum=True)
frame.to_parquet("all-plain.parquet", use_dictionary=False, store_decimal_as_integer=True)
frame.to_parquet("all-overflow.parquet", dictionary_pagesize_limit=32, write_batch_size=16)
frame.to_parquet("all-spark.parquet", use_deprecated_int96_timestamps=True)
frame.to_parquet("all-delta.parquet", use_dictionary=False, column_encoding={
    "double": "BYTE_STREAM_SPLIT", "single": "BYTE_STREAM_SPLIT", "half": "BYTE_STREAM_SPLIT", "bool": "RLE",
    "int": "DELTA_BINARY_PACKED", "byte": "DELTA_BINARY_PACKED", "u32": "BYTE_STREAM_SPLIT",
    "text": "DELTA_BYTE_ARRAY", "mixed": "DELTA_LENGTH_BYTE_ARRAY", "decimal": "DELTA_BYTE_ARRAY"})
folder("all-parts", {"part.2.parquet": frame[:50], "part.10.parquet": frame[50:][frame.columns[::-1]],
                     "part.11.parquet": frame[:0], "_metadata": frame, ".part.2.parquet.crc": frame})
folder("all-restarted", {"a": frame[:50], "b": frame[50:].reset_index(drop=True)})
arrow = pa.Table.from_pandas(frame.drop(columns=["half", "day", "moment", "clock"])).replace_schema_metadata()
pyarrow.csv.write_csv(arrow, "arrow.csv")
pq.write_table(arrow, "arrow.parquet")

small = frame[["double", "byte", "y"]]
twins("shuffled", small.sample(frac=1, random_state=1))
twins("range", small[100:10:-3])
twins("named", small.set_index(pd.Index([f"p{i}" for i in range(ROWS)], name="patient")))
twins("uuid", small.assign(key=[uuid.UUID(int=7**45 + i) for i in range(ROWS)]).reset_index(drop=True))
small.set_index(pd.Index(np.arange(ROWS) ** 2, name="number")).to_parquet("numbered.parquet")
small.set_index([frame["codes"], frame.index]).to_parquet("levels.parquet")
small.drop(columns="y").to_parquet("unlabelled.parquet")
twins("labels", small[["y"]].sample(frac=1, random_state=2))
small.to_csv("small.csv")
small.assign(tags=[[1, 2]] * ROWS, point=[{"a": 1, "b": [2]}] * ROWS)[
    ["tags", "double", "point", "byte", "y"]].to_parquet("nested.parquet")
hive = small.assign(site=["a/b"] * 50 + ["c"] * 100, year=[9] * 100 + [10] * 50)
hive.to_csv("hive.csv")
folder("hive", {"site=a%2Fb/year=9/0": small[:50], "site=c/year=9/0": small[50:100], "site=c/year=10/0": small[100:]})
folder("unequal", {"a.parquet": small, "b.parquet": small.drop(columns="byte")})
folder("stranger", {"a.parquet": small})
pathlib.Path("stranger/b.csv").write_text("1")
folder("delta", {"a.parquet": small, "_delta_log/0.parquet": small})
pq.write_table(pa.table({"y": pa.repeat("a" * 100_000, 1000).dictionary_encode()}), "bomb.parquet", compression="zstd")
