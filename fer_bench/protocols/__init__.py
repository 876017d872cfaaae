"""Ways to divide samples into training and test sets."""
