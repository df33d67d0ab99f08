"""Results as text, JSON, LaTeX, drawings and the HTML atlas."""
