"""What the reports of all kinds of job have in common: the page around them, and the style of their charts."""
