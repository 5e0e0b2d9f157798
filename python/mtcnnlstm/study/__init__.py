"""The rows of a study, and where they hold evidence."""
