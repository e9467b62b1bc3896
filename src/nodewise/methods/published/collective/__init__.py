"""Collective classification, as Kajdanowicz and others use it: ICA and LBP."""
