"""Laws of x. Each is a source of moments E(x^η)."""
