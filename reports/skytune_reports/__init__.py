"""Turns the stored results of a sweep or a profile into one self-contained HTML page."""
