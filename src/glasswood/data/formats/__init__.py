"""One reader a file format. Each turns bytes into a `Sheet` and types nothing that the format does not."""
