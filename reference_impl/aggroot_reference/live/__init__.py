"""Real models, tools and users for the loop. Only `endpoint` needs the `live` extra."""
