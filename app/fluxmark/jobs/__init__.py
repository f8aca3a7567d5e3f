"""Long work: spread over threads or Dask, with progress and cancelling."""

# The matrices are small and the workers already fill the cores. BLAS's own threads would spin
# against them, which made two processes slower than one.
ONE_BLAS_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
