"""Ways to reach an implementation. Nothing above them knows of pipes or messages."""
