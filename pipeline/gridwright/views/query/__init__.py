"""SQL over a dataset, through DuckDB."""
