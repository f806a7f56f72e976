"""Tagging more notes than memory holds: on one core, on several, or on a Dask cluster."""
