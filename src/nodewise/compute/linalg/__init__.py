"""Solvers and factorisations."""
