"""Reports and formulas as text, LaTeX, Markdown, JSON and code. It knows neither paper."""
