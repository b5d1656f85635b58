"""One small function for each requirement."""
