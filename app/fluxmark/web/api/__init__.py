"""Routes under /api/v1. Each parses its input, calls one service and formats the result."""
