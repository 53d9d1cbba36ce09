"""The small typed records that every other part passes around."""
