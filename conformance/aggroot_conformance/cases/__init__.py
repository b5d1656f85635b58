"""What to try: the case model, fixtures and enumerations."""
