"""A user's table as exact columns, and the exact least-squares fit."""
