"""Replaying logged trials: rebuild each as a Case, run it, and update its role from the verdict."""
