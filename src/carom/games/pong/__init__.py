"""Pong: a flat world with two bats."""
