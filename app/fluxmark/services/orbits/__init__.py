"""What users do with Poincaré plots."""
