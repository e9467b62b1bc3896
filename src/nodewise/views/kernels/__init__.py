"""The views that `auto` weighs. Each is fitted once, without labels, and kept as plain data."""
