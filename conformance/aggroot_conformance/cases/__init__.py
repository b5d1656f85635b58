"""What to try: pure data, enumerations and Hypothesis strategies."""
