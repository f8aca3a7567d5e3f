"""What users do with shots."""
