"""Pictures, pages and words that show why graphs are alike."""
