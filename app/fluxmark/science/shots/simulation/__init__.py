"""Simulated shots whose events are known."""
