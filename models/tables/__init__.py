"""Lab files, JSON and units -> named, checked columns."""
