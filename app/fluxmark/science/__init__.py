"""The methods: arrays in, dataclasses out. Nothing here knows of files, storage or pages."""
