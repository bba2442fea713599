"""Results for people: the terminal summary and the HTML report."""
