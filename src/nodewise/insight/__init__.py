"""Diagnosis, explanation and audit."""
