"""Packs a model, drives the kernel and returns results."""
