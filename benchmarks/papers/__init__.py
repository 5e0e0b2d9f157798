"""The two papers' claims, measured. Each part writes its tables into docs/papers.md."""
