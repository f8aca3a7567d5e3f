"""How arrays confirm, add and remove the events that single channels show."""
