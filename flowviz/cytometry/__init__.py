"""Samples, compensation and axis scales."""
