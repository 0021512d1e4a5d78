"""The four operations, one in each module."""
