"""Edge-localised modes."""
