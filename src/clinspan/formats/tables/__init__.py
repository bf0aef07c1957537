"""Tables as people save them: CSV, TSV, XLSX and Parquet."""
