"""Long work: spread over threads or Dask, with progress and cancelling."""
