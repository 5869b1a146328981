"""Turns stored sweeps, profiles, checks and histories into one self-contained HTML page."""
