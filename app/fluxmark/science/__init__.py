"""The methods: arrays in, dataclasses out. Nothing here knows of files, storage or pages."""

from fluxmark.science.kernel_cache import provide_cache

provide_cache()
