"""Scoring a result against what people annotated."""
