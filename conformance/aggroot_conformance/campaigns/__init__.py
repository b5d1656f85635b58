"""Drives cases through the world to the rules, and shrinks what fails."""
