"""Models that outlive their fit."""
