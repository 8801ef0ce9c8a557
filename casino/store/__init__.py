"""The run folder: Parquet parts and their manifest."""
