"""Wrote the Parquet files in this folder, with pyarrow 25."""

import decimal

import pandas as pd

frame = pd.DataFrame({
    "x": pd.Series([0.1, None, 3] * 4, dtype="float32"),
    "n": range(12),
    "b": [True, False] * 6,
    "s": ["red", "reed", None] * 4,
    "d": [decimal.Decimal("-1.50")] * 12,
})
options = {"write_statistics": False}
for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
    columns = frame if codec == "none" else frame[["x", "s"]]
    columns.to_parquet(f"{codec}.parquet", compression=codec, store_schema=False, **options)
frame.to_parquet("delta.parquet", compression="none", data_page_version="2.0", use_dictionary=False, **options,
                 column_encoding={"x": "BYTE_STREAM_SPLIT", "n": "DELTA_BINARY_PACKED", "s": "DELTA_BYTE_ARRAY"})
