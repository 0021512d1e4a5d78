"""Bytes -> the tables found in a file. One module for each format; each imports its library on first use."""
