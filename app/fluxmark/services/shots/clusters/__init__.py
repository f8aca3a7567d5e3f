"""The k-means fits of a workspace: making and naming them, and what each says of the shots."""
