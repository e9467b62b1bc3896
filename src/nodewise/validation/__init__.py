"""Folds, metrics, calibration and tuning."""
