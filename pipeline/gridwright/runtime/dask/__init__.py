"""Running parts on a Dask cluster. Only this package imports `distributed`."""
