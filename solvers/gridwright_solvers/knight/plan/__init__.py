"""Plans, which hold a tour of any length in a few kilobytes, and ways to read and reshape them."""
