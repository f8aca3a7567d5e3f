"""The numbers that describe an orbit to a classifier."""
