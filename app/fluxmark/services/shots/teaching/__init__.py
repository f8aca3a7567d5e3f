"""Finding similar events, following what each type has learned, and tidying the types."""
