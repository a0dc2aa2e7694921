"""The papers' claims as runnable checks, and the checking of a user's own formula."""
