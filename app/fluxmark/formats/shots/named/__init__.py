"""Shots in named arrays: any layout by its names and shapes, IMAS and FAIR-MAST by theirs."""
