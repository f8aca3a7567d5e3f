"""One reader for each field-line or particle tracer."""
