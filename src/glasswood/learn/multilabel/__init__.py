"""Learners for rows that carry several labels."""
